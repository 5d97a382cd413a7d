# Run as a script: writes OUTPUT, a table of the FILES under ROOT as raw string literals.

set(table "")
foreach(name IN LISTS FILES)
  file(READ ${ROOT}/${name} text)
  string(APPEND table "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${table}")
