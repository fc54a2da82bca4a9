// Prints the inputs, the results of every table row, and the type rules for every pair of types.
#include <numpy/inputs.hpp>

#include <weft/ops/trace/reduce.hpp>

namespace numpy_test {

using namespace weft::detail;

const char* dtype(Type type) {
  constexpr const char* names[] = {"bool",       "int8",   "int16",   "int32",    "int64",   "uint8",   "uint16",
                                   "uint32",     "uint64", "float16", "bfloat16", "float32", "float64", "complex64",
                                   "complex128", "int64",  "1",       "1.0",      "1j"};
  return names[static_cast<int>(type)];
}

void print_type_rules() {
  constexpr Type real = Type::float64;
  const auto rule = [](const char* function, Type a, const char* b, Type result) {
    std::cout << R"({"function": ")" << function << R"(", "a": ")" << dtype(a) << R"(", "b": ")" << b
              << R"(", "dtype": ")" << dtype(result) << "\"}\n";
  };
  for (int i = 0; i <= static_cast<int>(Type::count); ++i) {
    const auto a = static_cast<Type>(i);
    if (a == Type::bfloat16) continue;  // NumPy has none.
    rule("exp", a, "", result_type(Exp::gives, a, real));
    rule("abs", a, "", result_type(Abs::gives, a, real));
    rule("conjugate", a, "", result_type(Conjugate::gives, a, real));
    rule("sum", a, "", reduced_type<Sum>(a, real));
    rule("mean", a, "", reduced_type<Mean>(a, real));
    for (int j = 0; j <= static_cast<int>(Type::any_complex); ++j) {
      const auto b = static_cast<Type>(j);
      if (b == Type::bfloat16) continue;
      rule("add", a, dtype(b), result_type(Add::gives, promote({a, b}, real), real));
      rule("divide", a, dtype(b), result_type(Divide::gives, promote({a, b}, real), real));
      rule("power", a, dtype(b), result_type(Pow::gives, promote({a, b}, real), real));
    }
  }
}

}  // namespace numpy_test

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::cout.precision(17);
  const numpy_test::Inputs in;
#define WEFT_PRINT(name, ...) numpy_test::print(#name, in.name);
  WEFT_EACH_INPUT(WEFT_PRINT)
  numpy_test::print_documented(in);
  numpy_test::print_further(in);
  numpy_test::print_type_rules();
}
