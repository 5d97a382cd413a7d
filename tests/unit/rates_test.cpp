// The rates that the library plans by, and what `auto` makes of them.

#include "engine/profile/rates.h"

#include "base/files.h"
#include "engine/model/split_plan.h"
#include "support/h100.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;

namespace {

bool auto_takes_split(const Machine& machine, const Shape& shape, bool wgmma) {
  return split_is_faster(described_h100(), machine, shape, wgmma, dense_layout(shape));
}

// Points XDG_DATA_HOME at an empty folder while it lives.
class OwnDataHome {
 public:
  OwnDataHome() { setenv("XDG_DATA_HOME", scratch_.path().c_str(), 1); }
  OwnDataHome(const OwnDataHome&) = delete;
  OwnDataHome& operator=(const OwnDataHome&) = delete;
  ~OwnDataHome() { setenv("XDG_DATA_HOME", before_.c_str(), 1); }

 private:
  std::string before_ = environment_variable("XDG_DATA_HOME");
  Scratch scratch_;
};

}  // namespace

TEST_CASE("rates are the stored ones, or else the shipped ones of that card, or else unknown") {
  const OwnDataHome home;
  DeviceInfo other = described_h100();
  other.name = "NVIDIA H100 PCIe";
  CHECK_FALSE(known_rates(other));
  CHECK(known_rates(described_h100()).value().wgmma_flops == h100_rates().wgmma_flops);
  DeviceInfo h200 = described_h100();
  h200.name = "NVIDIA H200";
  CHECK(known_rates(h200).value().bandwidth > 1.4 * h100_rates().bandwidth);

  for (const DeviceInfo& device : {other, described_h100()}) {
    Profile profile = parse_profile(embedded_file("data/profiles/h100.json"));
    profile.device = device;
    for (ProbeResult& probe : profile.probes) {
      if (probe.issue) probe.issue->gflops_at_full_clock = 132;
    }
    create_folder(profile_file(device).parent_path());
    write_file(profile_file(device), {format_profile(profile)});
    CHECK(known_rates(device).value().mma_flops == 1e9);
    write_file(profile_file(device), {"{"});
    CHECK(known_rates(device).has_value() == (device.name != other.name));
  }
}

TEST_CASE("auto takes split where the measured rates make it faster") {
  const Shape large{4096, 4096, 4096};
  CHECK(auto_takes_split(h100_rates(), large, true));
  CHECK(auto_takes_split(h100_rates(), large, false));
  CHECK(auto_takes_split(h100_rates(), {8192, 64, 8192}, true));
  CHECK(auto_takes_split(h100_rates(), {kMaxSize, kMaxSize, 4096}, true));
  CHECK_FALSE(auto_takes_split(h100_rates(), {128, 128, 128}, true));
  CHECK_FALSE(auto_takes_split(h100_rates(), {1, 4096, 4096}, true));

  // A GeForce card's tensor cores have twice its FP32 rate, and split needs three products.
  Machine geforce = h100_rates();
  geforce.mma_flops = 2 * geforce.core_flops;
  CHECK_FALSE(auto_takes_split(geforce, large, false));
  CHECK_FALSE(auto_takes_split(geforce, {1024, 1024, 1024}, false));
  CHECK_FALSE(auto_takes_split(estimate_machine(described_h100()), large, true));
}
