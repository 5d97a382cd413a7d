#compdef sgemm

local -a names specs
local verb=$words[2]
[[ $verb == <-> ]] && verb=run
# @OPTIONS@
if ((CURRENT == 2)); then
  compadd -- $names --help --version
  return
fi
shift words
((CURRENT--))
case $verb in
  tune) specs+=(':kernel:{compadd naive tiled32 reg64x32 fast split clblast; _files}') ;;
  grade) specs+=(':submissions:_files') ;;
  *) specs+=('*:size: ') ;;
esac
_arguments $specs
