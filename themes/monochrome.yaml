# Attributes only.
text:      {}
dim:       {dim: true}
lines:     {dim: true}
header:    {reverse: true}
title:     {bold: true}
cursor:    {reverse: true}
marked:    {bold: true, underline: true}
match:     {underline: true}
flash:     {bold: true, reverse: true}
key:       {bold: true}
field:     {underline: true}
ok:        {}
warning:   {bold: true}
error:     {bold: true}
halted:    {}
info:      {}
added:     {}
removed:   {bold: true}
changed:   {}
focus:     {bold: true}
draft:     {bold: true, reverse: true}
read-only: {bold: true}
