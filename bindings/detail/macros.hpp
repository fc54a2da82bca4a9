// The preprocessor's part of WEFT_EXPORT. Its lists are told from its program by their parentheses, since the comma in
// `weft::grad<0, 1>(loss)` cuts that into two arguments.
#pragma once

#ifdef WEFT_BINDINGS
#define WEFT_HAS_BINDINGS true
#else
#define WEFT_HAS_BINDINGS false
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_JOIN(a, b) WEFT_JOIN_NOW(a, b)
#define WEFT_JOIN_NOW(a, b) a##b
#define WEFT_APPLY(...) WEFT_APPLY_NOW(__VA_ARGS__)
#define WEFT_APPLY_NOW(macro, ...) macro(__VA_ARGS__)

/// macro(a) macro(b) ..., for up to 128 items. Each scan of the text takes one.
#define WEFT_FOR_ITEMS(macro, ...) __VA_OPT__(WEFT_AGAIN_128(WEFT_FOR_ITEMS_FROM(macro, __VA_ARGS__)))
#define WEFT_FOR_ITEMS_FROM(macro, first, ...) \
  macro(first) __VA_OPT__(WEFT_FOR_ITEMS_LATER WEFT_NOTHING(macro, __VA_ARGS__))
#define WEFT_FOR_ITEMS_LATER() WEFT_FOR_ITEMS_FROM
#define WEFT_NOTHING ()
#define WEFT_AGAIN_128(...) WEFT_AGAIN_32(WEFT_AGAIN_32(WEFT_AGAIN_32(WEFT_AGAIN_32(__VA_ARGS__))))
#define WEFT_AGAIN_32(...) WEFT_AGAIN_8(WEFT_AGAIN_8(WEFT_AGAIN_8(WEFT_AGAIN_8(__VA_ARGS__))))
#define WEFT_AGAIN_8(...) WEFT_AGAIN_2(WEFT_AGAIN_2(WEFT_AGAIN_2(WEFT_AGAIN_2(__VA_ARGS__))))
#define WEFT_AGAIN_2(...) WEFT_AGAIN(WEFT_AGAIN(__VA_ARGS__))
#define WEFT_AGAIN(...) __VA_ARGS__

/// 1 if the item begins with a parenthesis, and otherwise 0.
#define WEFT_IS_LIST(item) WEFT_SECOND(WEFT_ONE_AS_SECOND item, 0, )
#define WEFT_ONE_AS_SECOND(...) , 1,
#define WEFT_SECOND(...) WEFT_SECOND_NOW(__VA_ARGS__)
#define WEFT_SECOND_NOW(first, second, ...) second

/// `, item` or nothing.
#define WEFT_IF_LIST(item) WEFT_JOIN(WEFT_KEEP_, WEFT_IS_LIST(item))(item)
#define WEFT_UNLESS_LIST(item) WEFT_JOIN(WEFT_DROP_, WEFT_IS_LIST(item))(item)
#define WEFT_KEEP_0(item)
#define WEFT_KEEP_1(item) , item
#define WEFT_DROP_0(item) , item
#define WEFT_DROP_1(item)

/// (y, z), (x, double, 2) becomes std::array{"y", "z",}, Declared<double, 2>{"x"}.
#define WEFT_DECLARE(results, ...) \
  std::array{WEFT_DECLARE_RESULTS results} WEFT_FOR_ITEMS(WEFT_DECLARE_LIST, __VA_ARGS__)
#define WEFT_DECLARE_RESULTS(...) WEFT_FOR_ITEMS(WEFT_DECLARE_RESULT, __VA_ARGS__)
#define WEFT_DECLARE_RESULT(name) #name,
#define WEFT_DECLARE_LIST(list) WEFT_DECLARE_ARGUMENT list
#define WEFT_DECLARE_ARGUMENT(name, ...) \
  , ::weft::detail::bindings::Declared<__VA_ARGS__> { #name }
// NOLINTEND(bugprone-macro-parentheses)
