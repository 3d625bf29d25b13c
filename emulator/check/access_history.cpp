#include "emulator/check/access_history.h"

#include <utility>

namespace ocelot::emulator::check {

void AccessHistory::addPage(uint64_t page) {
  if (page >= pages_.size()) pages_.resize(page + 1);
  pages_[page] = std::pmr::polymorphic_allocator<Line>(storage).allocate(kPageLines);
  std::uninitialized_value_construct_n(pages_[page], kPageLines);
}

void AccessHistory::divide(Line& line, unsigned shift) {
  if (!std::exchange(line.isUsed, true)) line.shift = uint8_t(shift);
  shift = std::min<unsigned>(shift, line.shift);
  const unsigned count = kLineBytes >> shift;
  Cell* cells = std::pmr::polymorphic_allocator<Cell>(storage).allocate(count);
  const auto& [write, reads] = line.first;
  for (unsigned index = 0; index < count; ++index) {
    const unsigned old = index >> (line.shift - shift);
    std::construct_at(cells + index,
                      line.cells != nullptr
                          ? line.cells[old]
                          : Cell{write.plus(old), {reads[0].plus(old), reads[1].plus(old)}});
  }
  line.cells = cells;
  line.shift = uint8_t(shift);
}

}  // namespace ocelot::emulator::check
