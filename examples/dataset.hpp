// Labelled data for the examples, from a file or made up. Each process holds its own block of the rows.
#pragma once

#include <weft/core/tensor.hpp>

#include <string>

/// One row for each sample: its features, then its class as a number from 0 to `classes` - 1.
struct Dataset {
  weft::Tensor<double, 2> table;
  weft::Index first_row = 0, all_rows = 0;
  weft::Index classes = 0;
};

/// The table lacks the file's last column, and there are no classes.
Dataset load_features(const std::string& path);

/// The last column holds the labels, which may be any integers; classes are numbered in their order.
Dataset load_dataset(const std::string& path);

/// Overlapping clouds around a random centre for each class, made on the device and the same on every back end.
Dataset synthetic_dataset(weft::Index rows, weft::Index features, weft::Index classes);

/// The first `count` of all rows, on every process.
weft::Tensor<double, 2> first_rows(const Dataset& data, weft::Index count);
