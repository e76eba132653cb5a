#pragma once

#include <filesystem>
#include <vector>

#include "blemish/dataset/sample.hpp"

namespace blemish {

/// Lists the labelled images of a folder, sorted and named by their paths. It holds either
///
///  - `good/` (or `OK/`, in any case) and a folder for each class of defect. `truth_dir` may then
///    hold masks, `CLASS/NAME_mask.png`, or Pascal VOC boxes, `NAME.xml`. Each connected piece of a
///    mask is one mark. A defective image that has neither is not `marked`.
///  - `images/` and `labels/`, as in YOLO, with `classes.txt` in it or beside it.
///
/// Throws `FileError` for any other layout and for a label file that it cannot understand.
/// A sample's `load` throws it for a bad image or mask.
[[nodiscard]] std::vector<Sample> load_samples(const std::filesystem::path& dir,
                                               const std::filesystem::path& truth_dir = {});

/// Lists all the images of a folder for shade grading. Those in `good/` (or `OK/`) are masters. If
/// that lies deeper, as `PRODUCT/good`, its path names the product of all the images beside it. The
/// others are labelled by their own folder, or as "production" if they lie loose.
[[nodiscard]] std::vector<Sample> load_tiles(const std::filesystem::path& dir);

}  // namespace blemish
