# For light and dark terminals alike. Text uses the terminal's own red, green and cyan. Its yellow fades on white and
# its blue on black, so those two are mid-tones of the 256-colour palette. Bars set both of their colours.
text:      {}
dim:       {dim: true}
lines:     {dim: true}
header:    {fg: 254, bg: 238}
title:     {bold: true}
cursor:    {fg: 231, bg: 25}
marked:    {fg: 16, bg: 116}
match:     {bold: true, underline: true}
flash:     {fg: 16, bg: 222}
key:       {fg: 32, bold: true}
field:     {underline: true}
ok:        {fg: green}
warning:   {fg: 136}
error:     {fg: red, bold: true}
halted:    {fg: red}
info:      {fg: cyan}
added:     {fg: green}
removed:   {fg: red}
changed:   {fg: 32}
focus:     {fg: 32, bold: true}
draft:     {fg: 231, bg: 91, bold: true}
read-only: {fg: 16, bg: 116, bold: true}
