# The terminal's own colours. Yellow fades on a light background and blue on a dark one, so neither is used for text.
text:    {}
dim:     {dim: true}
lines:   {dim: true}
header:  {reverse: true}
title:   {bold: true}
cursor:  {reverse: true}
marked:  {fg: black, bg: cyan}
match:   {bold: true, underline: true}
flash:   {fg: black, bg: yellow}
key:     {fg: cyan}
field:   {underline: true}
ok:      {fg: green}
warning: {fg: magenta}
error:   {fg: red, bold: true}
halted:  {fg: red}
info:    {fg: cyan}
