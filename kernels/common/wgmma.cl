// The wgmma instruction, on 64 rows and on COLUMNS columns, which is 64 or 128.

// The driver builds for sm_90, and these instructions need sm_90a. So they go through the compiler
// as comments, and the host uncovers them in the PTX: see host/device/nvidia.h.
#define SM_90A "//sm_90a "

// clang-format off
#define OPERANDS_4(d, i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define OPERANDS_16(d, i) OPERANDS_4(d, i), OPERANDS_4(d, i + 4), OPERANDS_4(d, i + 8), OPERANDS_4(d, i + 12)
#define OPERANDS_32(d, i) OPERANDS_16(d, i), OPERANDS_16(d, i + 16)
#define FROM_0 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15," \
               "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define FROM_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
                "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#if COLUMNS == 64
#define OPERANDS(d) OPERANDS_32(d, 0)
#define PRODUCT "m64n64k16.f32.f16.f16 {" FROM_0 "}, %32, %33"
#else
#define OPERANDS(d) OPERANDS_32(d, 0), OPERANDS_32(d, 32)
#define PRODUCT "m64n128k16.f32.f16.f16 {" FROM_0 FROM_32 "}, %64, %65"
#endif
// clang-format on

// d = a * b, plus d if `adds` is "1".
#define WGMMA(d, a, b, adds)                                                                  \
  __asm__ volatile(SM_90A "wgmma.mma_async.sync.aligned." PRODUCT ", " adds ", 1, 1, 0, 0;\n" \
                   : OPERANDS(d)                                                              \
                   : "l"(a), "l"(b))
