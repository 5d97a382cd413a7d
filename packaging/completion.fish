# Completion of sgemm for fish.

function __sgemm_runs --argument-names command
    set -l first (commandline -opc)[2]
    string match -qr '^[0-9]+$' -- "$first"; and set first run
    test "$first" = $command
end

complete -c sgemm -f
complete -c sgemm -n '__sgemm_runs tune' -F -a 'naive tiled32 reg64x32 fast split clblast'
complete -c sgemm -n '__sgemm_runs grade' -F
# @OPTIONS@
