// The writers that io/matrix_market.hpp declares.
#include <weft/io/detail/files/host_elements.hpp>
#include <weft/io/detail/text/number_writer.hpp>
#include <weft/io/matrix_market.hpp>

namespace weft::detail {
namespace {

constexpr const char* saving_market = "save_matrix_market";

void write_banner(OutputFile& file, const char* format, ElementType type) {
  const char* const field = holds_complex(type)           ? "complex"
                            : holds_reals(type)           ? "real"
                            : type == ElementType::uint64 ? "unsigned-integer"
                                                          : "integer";
  file.write(std::string("%%MatrixMarket matrix ") + format + " " + field + " general\n");
}

}  // namespace

void write_matrix_market(const Stream& stream, const std::string& path, const Csr& matrix) {
  matrix.check(stream);
  const CsrType& type = matrix.type();
  const auto integers = [&](const Handle& list) {
    return Integers{acquire_on_host(list.array(), stream, Intent::read), list.array().element_size == 8};
  };
  const Integers offsets = integers(matrix.arrays().offsets), columns = integers(matrix.arrays().columns);
  const HostElements values(saving_market, stream, {matrix.arrays().values.array(), type.element, type.kind}, false);

  OutputFile file(saving_market, path);
  write_banner(file, "coordinate", type.element);
  write_integer(file, matrix.extent(0), ' ');
  write_integer(file, matrix.extent(1), ' ');
  write_integer(file, matrix.entries(), '\n');
  for (Index i = 0, e = 0; e < matrix.entries(); ++e) {
    while (offsets[i + 1] <= e) ++i;
    write_integer(file, i + 1, ' ');
    write_integer(file, columns[e] + 1, ' ');
    write_number(file, values.type(), values.array().data + e * values.array().element_size, '\n');
  }
  file.commit();
}

void write_matrix_market(const Stream& stream, const std::string& path, const TypedArray& table) {
  const HostElements elements(saving_market, stream, table, true);
  const Array& x = elements.array();
  const Index rows = x.extents[0], cols = x.rank == 2 ? x.extents[1] : 1;

  OutputFile file(saving_market, path);
  write_banner(file, "array", table.type);
  write_integer(file, rows, ' ');
  write_integer(file, cols, '\n');
  for (Index j = 0; j < cols && rows > 0; ++j) {
    for (Index i = 0; i < rows; ++i)
      write_number(file, elements.type(), x.data + (i * x.strides[0] + j * x.strides[1]) * x.element_size, '\n');
  }
  file.commit();
}

}  // namespace weft::detail
