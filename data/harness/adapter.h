// Follows a student's host code, so that the harness can call it whatever its language and its
// const.
#ifdef __cplusplus
extern "C"
#endif
    void
    sgemm_host_step(int step_, float* a_, float* b_, float* c_, int m_, int n_, int k_) {
#if SGEMM_MAT_MUL
#if SGEMM_HAS_FIRST
  if (step_ == 0) mat_mul_init(a_, b_, c_, m_, n_, k_);
#endif
  if (step_ == 1) mat_mul(a_, b_, c_, m_, n_, k_);
#if SGEMM_HAS_LAST
  if (step_ == 2) mat_mul_final(a_, b_, c_, m_, n_, k_);
#endif
#else
#if SGEMM_HAS_FIRST
  if (step_ == 0) matmul_initialize(m_, n_, k_);
#endif
  if (step_ == 1) matmul(a_, b_, c_, m_, n_, k_);
#if SGEMM_HAS_LAST
  if (step_ == 2) matmul_finalize();
#endif
#endif
}
