# Each library may use only those that stand above it here.

sgemm_folder(intake PUBLIC sgemm_harness PRIVATE external::archive external::utf8proc)
# A static libarchive would otherwise bring all of its formats, and what those need.
target_link_options(sgemm_intake INTERFACE LINKER:--gc-sections)
sgemm_folder(check PUBLIC sgemm_intake sgemm_report)
sgemm_folder(score PUBLIC sgemm_check)
sgemm_folder(publish PUBLIC sgemm_score)
