# Soft colours on charcoal.
text:      {fg: 252, bg: 234}
dim:       {fg: 245}
lines:     {fg: 60}
header:    {fg: 254, bg: 238}
title:     {fg: 111, bold: true}
cursor:    {fg: 231, bg: 25, bold: true}
marked:    {fg: 183, bold: true}
match:     {fg: 229, bold: true, underline: true}
flash:     {fg: 234, bg: 151}
key:       {fg: 111, bold: true}
field:     {fg: 231, bg: 237, underline: true}
ok:        {fg: 114}
warning:   {fg: 222}
error:     {fg: 203, bold: true}
halted:    {fg: 174}
info:      {fg: 116}
added:     {fg: 114}
removed:   {fg: 203}
changed:   {fg: 111}
focus:     {fg: 111, bold: true}
draft:     {fg: 234, bg: 183, bold: true}
read-only: {fg: 234, bg: 151, bold: true}
