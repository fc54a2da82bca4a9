// Labelled data for the examples, from a file or made up.
#pragma once

#include <weft/core/tensor.hpp>

#include <string>

/// One row for each sample: its features, then its class as a number from 0 to `classes` - 1.
struct Dataset {
  weft::Tensor<double, 2> table;
  weft::Index classes = 0;
};

/// All columns but the last.
weft::Tensor<double, 2> load_features(const std::string& path);

/// The last column holds the labels, which may be any integers; classes are numbered in their order.
Dataset load_dataset(const std::string& path);

/// Overlapping clouds around a random centre for each class, made on the device and the same on every back end.
Dataset synthetic_dataset(weft::Index rows, weft::Index features, weft::Index classes);
