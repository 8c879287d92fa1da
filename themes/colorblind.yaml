# Nothing depends on telling red from green: good is blue, bad is orange, and the states differ in lightness too.
text:      {fg: 253, bg: 234}
dim:       {fg: 246}
lines:     {fg: 244}
header:    {fg: 254, bg: 238}
title:     {fg: 231, bold: true}
cursor:    {fg: 231, bg: 25, bold: true}
marked:    {fg: 234, bg: 183}
match:     {fg: 231, bold: true, underline: true}
flash:     {fg: 234, bg: 253}
key:       {fg: 153, bold: true}
field:     {fg: 231, bg: 238, underline: true}
ok:        {fg: 75}
warning:   {fg: 229}
error:     {fg: 202, bold: true}
halted:    {fg: 180}
info:      {fg: 153}
added:     {fg: 75}
removed:   {fg: 202}
changed:   {fg: 183}
focus:     {fg: 153, bold: true}
draft:     {fg: 234, bg: 183, bold: true}
read-only: {fg: 234, bg: 229, bold: true}
