// Makes CLBlast's testers skip the precisions that we do not serve, which take them minutes.

#include <complex>

namespace clblast {

class Device;
template <class T>
bool PrecisionSupported(const Device&) {
  return false;
}
template bool PrecisionSupported<double>(const Device&);
template bool PrecisionSupported<unsigned short>(const Device&);
template bool PrecisionSupported<std::complex<float>>(const Device&);
template bool PrecisionSupported<std::complex<double>>(const Device&);

}  // namespace clblast
