# Ink colours on white.
text:      {fg: 236, bg: 231}
dim:       {fg: 242}
lines:     {fg: 103}
header:    {fg: 231, bg: 239}
title:     {fg: 25, bold: true}
cursor:    {fg: 234, bg: 153, bold: true}
marked:    {fg: 91, bold: true}
match:     {fg: 234, bg: 229, bold: true}
flash:     {fg: 234, bg: 194}
key:       {fg: 26, bold: true}
field:     {fg: 234, bg: 254, underline: true}
ok:        {fg: 28}
warning:   {fg: 130}
error:     {fg: 160, bold: true}
halted:    {fg: 131}
info:      {fg: 24}
added:     {fg: 28}
removed:   {fg: 160}
changed:   {fg: 26}
focus:     {fg: 26, bold: true}
draft:     {fg: 231, bg: 91, bold: true}
read-only: {fg: 234, bg: 194, bold: true}
