#include <weft/io/npy.hpp>

#include <weft/io/detail/files/exact_conversion.hpp>
#include <weft/io/detail/files/host_elements.hpp>
#include <weft/io/detail/files/npy_header.hpp>
#include <weft/io/detail/files/output_file.hpp>

#include <algorithm>

namespace weft {
namespace detail {
namespace {

template <int Size>
void reverse_each(std::byte* data, Index bytes) {
  for (Index i = 0; i < bytes; i += Size) std::reverse(data + i, data + i + Size);
}

/// Reads stretches of a file's elements, as elements of one type.
class NpyElements {
 public:
  NpyElements(const InputFile& file, const NpyHeader& header, ElementType type, int size)
      : file_(file), header_(header), type_(type), size_(size) {}

  void read(Index first, Index count, std::byte* to) {
    constexpr Index block = 1 << 15;  // What needs work stays in cache.
    const bool converts = type_ != header_.type;
    const Index step = converts || header_.swapped || type_ == ElementType::boolean ? block : count;
    if (converts) unconverted_.resize(std::min(block, count) * header_.element_size);
    for (Index done = 0; done < count; done += step) {
      const Index n = std::min(step, count - done);
      std::byte* const target = to + done * size_;
      read_unconverted(first + done, n, converts ? unconverted_.data() : target);
      const Index lost = converts ? convert_exactly({target, type_, size_},
                                                    {unconverted_.data(), header_.type, header_.element_size}, n)
                                  : -1;
      if (lost >= 0) refuse(first + done + lost);
    }
  }

 private:
  void read_unconverted(Index first, Index count, std::byte* to) const {
    const Index bytes = count * header_.element_size;
    file_.read_at(header_.data_offset + first * header_.element_size, to, bytes);
    if (header_.type == ElementType::boolean)
      std::transform(to, to + bytes, to, [](std::byte b) { return static_cast<std::byte>(b != std::byte{0}); });
    if (!header_.swapped) return;
    const int word = header_.element_size / (holds_complex(header_.type) ? 2 : 1);
    (word == 2 ? reverse_each<2> : word == 4 ? reverse_each<4> : reverse_each<8>)(to, bytes);
  }

  [[noreturn]] void refuse(Index position) const {
    Array place{.rank = static_cast<int>(header_.shape.size())};
    for (int i = 0; i < place.rank; ++i) {
      const int axis = header_.order == Order::column_major ? i : place.rank - 1 - i;
      place.extents[axis] = position % header_.shape[axis];
      position /= header_.shape[axis];
    }
    const std::string own = numpy_name(header_.type);
    file_.fail("its " + own + " element at " + shape_text(place) + " has a value that " + numpy_name(type_) +
               " does not have. Load it as " + own + ", and convert with weft::astype");
  }

  const InputFile& file_;
  const NpyHeader& header_;
  ElementType type_;
  int size_;
  std::vector<std::byte> unconverted_;
};

}  // namespace

Handle read_npy(const Stream& stream, const std::string& path, Blueprint blueprint, ElementType type,
                const RowChoice& rows) {
  const InputFile file("load_npy", path);
  const NpyHeader header = read_npy_header(file);
  if (std::ssize(header.shape) != blueprint.rank)
    file.fail("it holds an array of rank " + std::to_string(header.shape.size()) + ", not " +
              std::to_string(blueprint.rank));
  if (blueprint.rank == 0 && !rows.is_all()) file.fail("it holds one number, which has no rows to choose from");
  const Index all_rows = blueprint.rank == 0 ? 1 : header.shape[0];
  const Range range = rows.of(all_rows, file.subject());
  const Index count = range.end - range.begin;

  Index row_size = 1;
  for (int axis = 0; axis < blueprint.rank; ++axis) {
    blueprint.extents[axis] = axis == 0 ? count : header.shape[axis];
    row_size *= axis == 0 ? 1 : header.shape[axis];
  }
  blueprint.order = header.order;
  file.require_room(count * row_size, blueprint.element_size);
  Handle tensor = Handle::uninitialized(stream, "weft::load_npy(" + path + ")", blueprint, "load_npy");
  std::byte* const to = acquire_on_host(tensor.array(), host_stream(), Intent::overwrite);

  NpyElements elements(file, header, type, blueprint.element_size);
  if (header.order == Order::row_major || count == all_rows || count == 0) {
    elements.read(range.begin * row_size, count * row_size, to);
  } else {
    for (Index j = 0; j < row_size; ++j)
      elements.read(j * all_rows + range.begin, count, to + j * count * blueprint.element_size);
  }
  file.require_unchanged();
  return tensor;
}

void write_npy(const Stream& stream, const std::string& path, const TypedArray& x) {
  const HostElements elements("save_npy", stream, x, true);
  OutputFile file("save_npy", path);
  file.write(npy_header_for(elements.array(), elements.type()));
  file.write({reinterpret_cast<const char*>(elements.array().data), elements.array().byte_count()});
  file.commit();
}

}  // namespace detail

std::vector<Index> npy_shape(const std::string& path) {
  return detail::read_npy_header(detail::InputFile("npy_shape", path)).shape;
}

}  // namespace weft
