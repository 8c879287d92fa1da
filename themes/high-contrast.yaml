# Bright on black, with nothing dimmed. Every role has a contrast of at least 7:1.
text:      {fg: 231, bg: 16}
dim:       {fg: 252}
lines:     {fg: 252}
header:    {fg: 16, bg: 231, bold: true}
title:     {bold: true, underline: true}
cursor:    {fg: 16, bg: 226, bold: true}
marked:    {fg: 16, bg: 219, bold: true}
match:     {fg: 51, bold: true, underline: true}
flash:     {fg: 16, bg: 51}
key:       {fg: 51, bold: true}
field:     {fg: 16, bg: 231}
ok:        {fg: 46, bold: true}
warning:   {fg: 226, bold: true}
error:     {fg: 16, bg: 210, bold: true}
halted:    {fg: 217, bold: true}
info:      {fg: 123}
added:     {fg: 46}
removed:   {fg: 210}
changed:   {fg: 123}
focus:     {fg: 51, bold: true}
draft:     {fg: 16, bg: 219, bold: true}
read-only: {fg: 16, bg: 51, bold: true}
