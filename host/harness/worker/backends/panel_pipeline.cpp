#include "harness/worker/backends/panel_pipeline.h"

#include <future>

#include "base/parallel.h"
#include "harness/verify/poison.h"

namespace sgemm {
namespace {

cl::CommandQueue queue_beside(const cl::CommandQueue& queue) {
  return {queue.getInfo<CL_QUEUE_CONTEXT>(), queue.getInfo<CL_QUEUE_DEVICE>()};
}

// Calls visit(the host's element, the same one in a dense copy).
template <class Visit>
void for_each_element(const Lines& lines, std::vector<float>& copy, bool by_columns,
                      const Visit& visit) {
  parallel_ranges(lines.count, lines.length, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; i++) {
      for (int64_t j = 0; j < lines.length; j++)
        visit(lines.at[i * lines.host_leading + j],
              copy[by_columns ? j * lines.count + i : i * lines.length + j]);
    }
  });
}

Lines dense_lines(std::vector<float>& copy, int64_t floats) {
  copy.resize(floats);
  return {copy.data(), 1, floats, floats, floats};
}

}  // namespace

PanelPipeline::PanelPipeline(const cl::CommandQueue& queue, const Shape& whole,
                             const std::array<std::span<float>, 3>& matrices)
    : queue_(queue),
      sending_queue_(queue_beside(queue)),
      sender_(sending_queue_),
      fetcher_(queue_beside(queue)),
      whole_(whole),
      matrices_(matrices) {}

Lines PanelPipeline::lines_of(const Panel& panel, Matrix matrix) const {
  const int64_t row = panel.first.batch * whole_.rows(matrix) + panel.first.rows(matrix);
  const int64_t length = panel.shape.columns(matrix);
  return {&matrices_[matrix][row * whole_.columns(matrix) + panel.first.columns(matrix)],
          panel.shape.rows(matrix), length, whole_.columns(matrix), length};
}

cl::Buffer PanelPipeline::buffer_for(const Panel& panel, Matrix matrix, size_t slot) {
  Slot& place = slots_[matrix][slot % 2];
  if (const int64_t floats = panel.shape.elements(matrix); floats > place.floats)
    place = {
        cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, floats * kFloatBytes),
        floats};
  return place.buffer;
}

void PanelPipeline::send(const Panel& panel, Matrix matrix, const cl::Buffer& buffer) {
  Lines lines = lines_of(panel, matrix);
  if (panel.launch.by_columns[matrix]) {
    const Lines dense = dense_lines(outgoing_, lines.device_floats());
    for_each_element(lines, outgoing_, true, [](const float& own, float& copy) { copy = own; });
    lines = dense;
  }
  sender_.write(lines, buffer);
}

// A later panel along K adds to the earlier ones.
void PanelPipeline::fetch(const Panel& panel, const cl::Buffer& buffer) {
  const Lines lines = lines_of(panel, kC);
  const bool adds = panel.first.k > 0;
  if (!adds && !panel.launch.by_columns[kC]) return fetcher_.read(buffer, lines);
  fetcher_.read(buffer, dense_lines(incoming_, lines.device_floats()));
  for_each_element(lines, incoming_, panel.launch.by_columns[kC],
                   [adds](float& own, const float& copy) { own = adds ? own + copy : copy; });
}

void PanelPipeline::run(const Stream& stream, const Multiply& multiply) {
  const std::vector<Panel>& panels = stream.panels;
  std::vector<Buffers> buffers(panels.size());
  size_t panels_of_b = 0;
  const auto send_inputs = [&](size_t i) {
    const Panel& panel = panels[i];
    const bool keeps_b = i > 0 && lines_of(panel, kB).at == lines_of(panels[i - 1], kB).at;
    panels_of_b += keeps_b ? 0 : 1;
    buffers[i] = {buffer_for(panel, kA, i), buffer_for(panel, kB, panels_of_b),
                  buffer_for(panel, kC, i)};
    send(panel, kA, buffers[i][kA]);
    if (!keeps_b) send(panel, kB, buffers[i][kB]);
    sending_queue_.finish();
  };
  for (size_t step = 0; step < panels.size() + 2; step++) {
    std::future<void> sent;
    std::future<void> fetched;
    if (step < panels.size()) sent = std::async(std::launch::async, send_inputs, step);
    if (step >= 2)
      fetched =
          std::async(std::launch::async, [&] { fetch(panels[step - 2], buffers[step - 2][kC]); });
    if (step >= 1 && step <= panels.size()) {
      const Panel& panel = panels[step - 1];
      queue_.enqueueFillBuffer(buffers[step - 1][kC], poison_value(stream.finite_poison), 0,
                               panel.shape.elements(kC) * kFloatBytes);
      multiply(panel, buffers[step - 1]);
      queue_.finish();
    }
    if (sent.valid()) sent.get();
    if (fetched.valid()) fetched.get();
  }
}

}  // namespace sgemm
