// The wgmma instruction, on 64 rows and on COLUMNS columns, which is 16, 32, 64 or 128.

// The driver builds for sm_90, and these instructions need sm_90a. So they go through the compiler
// as comments, and the host uncovers them in the PTX: see host/device/nvidia.h.
#define SM_90A "//sm_90a "

// clang-format off
#define OPERANDS_8(as, d, i) as(d[i]), as(d[i + 1]), as(d[i + 2]), as(d[i + 3]), \
                             as(d[i + 4]), as(d[i + 5]), as(d[i + 6]), as(d[i + 7])
#define OPERANDS_16(as, d, i) OPERANDS_8(as, d, i), OPERANDS_8(as, d, i + 8)
#define OPERANDS_32(as, d, i) OPERANDS_16(as, d, i), OPERANDS_16(as, d, i + 16)
#define FIRST_8 "%0,%1,%2,%3,%4,%5,%6,%7"
#define FIRST_16 FIRST_8 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define FIRST_32 FIRST_16 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define FIRST_64 FIRST_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
                          "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#if COLUMNS == 16
#define OPERANDS_AS(as, d) OPERANDS_8(as, d, 0)
#define PRODUCT "m64n16k16.f32.f16.f16 {" FIRST_8 "}, "
#define SS_INPUTS "%8, %9"
#define RS_INPUTS "{%8,%9,%10,%11}, %12"
#elif COLUMNS == 32
#define OPERANDS_AS(as, d) OPERANDS_16(as, d, 0)
#define PRODUCT "m64n32k16.f32.f16.f16 {" FIRST_16 "}, "
#define SS_INPUTS "%16, %17"
#define RS_INPUTS "{%16,%17,%18,%19}, %20"
#elif COLUMNS == 64
#define OPERANDS_AS(as, d) OPERANDS_32(as, d, 0)
#define PRODUCT "m64n64k16.f32.f16.f16 {" FIRST_32 "}, "
#define SS_INPUTS "%32, %33"
#define RS_INPUTS "{%32,%33,%34,%35}, %36"
#else
#define OPERANDS_AS(as, d) OPERANDS_32(as, d, 0), OPERANDS_32(as, d, 32)
#define PRODUCT "m64n128k16.f32.f16.f16 {" FIRST_64 "}, "
#define SS_INPUTS "%64, %65"
#define RS_INPUTS "{%64,%65,%66,%67}, %68"
#endif
// clang-format on

#define OPERANDS(d) OPERANDS_AS("+f", d)
#define WGMMA_OF SM_90A "wgmma.mma_async.sync.aligned." PRODUCT

// d = a * b, plus d if `adds` is "1". In the SS form, a and b are descriptors of local memory.
#define WGMMA_SS(d, a, b, adds) \
  __asm__ volatile(WGMMA_OF SS_INPUTS ", " adds ", 1, 1, 0, 0;\n" : OPERANDS(d) : "l"(a), "l"(b))
// In the RS form, a is a fragment in registers.
#define WGMMA_RS(d, a, b, adds)                                \
  __asm__ volatile(WGMMA_OF RS_INPUTS ", " adds ", 1, 1, 0;\n" \
                   : OPERANDS(d)                               \
                   : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b))
#define WGMMA_COMMIT() __asm__ volatile(SM_90A "wgmma.commit_group.sync.aligned;\n" ::: "memory")
#define WGMMA_WAIT(d) \
  __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned 0;\n" : OPERANDS(d)::"memory")
// Ordinary stores to local memory need this fence before wgmma or TMA may rely on them.
#define FENCE_ASYNC_PROXY() __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory")
