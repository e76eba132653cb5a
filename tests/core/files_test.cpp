#include "blemish/core/files.hpp"

#include <sys/resource.h>

#include <csignal>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace blemish {
namespace {

namespace fs = std::filesystem;

/// While it lives, writing fails once a file has 1000 bytes.
class FullDisk {
 public:
  FullDisk() {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit small{1000, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit before_{};
  void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

TEST_CASE("any bytes under any name come back from a file") {
  const ScratchFolder folder;
  const fs::path path = folder / u8"瓷砖 Öl 1";
  const std::string bytes{"a\0\r\n\x1a\xff", 6};
  replace_file(path, "something longer");
  replace_file(path, bytes);
  CHECK(read_file(path, 6) == bytes);
  CHECK(utf8(path.filename()) == "瓷砖 Öl 1");
  CHECK_THROWS_WITH(read_file(path, 5), mentions("6 bytes") && mentions("瓷砖"));
}

TEST_CASE("a path that is no file is refused by name") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(read_file(folder / "absent", 9), mentions("absent: No such file"));
  CHECK_THROWS_AS(read_file(folder.path(), 1 << 20), FileError);
  CHECK_THROWS_WITH(replace_file(folder / "absent/file", ""), mentions("file: No such file"));
  CHECK_THROWS_WITH(replace_file(folder.path(), ""), mentions("not a regular file"));
}

TEST_CASE("a failed write leaves the old file and nothing else") {
  const ScratchFolder folder;
  const fs::path path = folder / "file";
  replace_file(path, "old");
  const auto overfill = [&](std::size_t size) {
    const FullDisk full;
    replace_file(path, std::string(size, 'x'));
  };
  CHECK_THROWS_AS(overfill(1001), FileError);  // Fails only when the file is closed.
  CHECK_THROWS_AS(overfill(100'000), FileError);
  CHECK_THROWS_WITH(replace_file(path, [](std::ostream&) { throw Error("stop"); }), "stop");
  CHECK(read_file(path, 9) == "old");
  CHECK(std::distance(fs::directory_iterator{folder.path()}, {}) == 1);
}

TEST_CASE("replacing a file keeps its links and permissions") {
  const ScratchFolder folder;
  const fs::perms permissions = fs::perms::owner_all | fs::perms::group_read;
  replace_file(folder / "file", "old");
  fs::permissions(folder / "file", permissions);
  fs::create_symlink("file", folder / "link");
  replace_file(folder / "link", "new");
  CHECK(read_file(folder / "file", 9) == "new");
  CHECK(fs::status(folder / "file").permissions() == permissions);
}

}  // namespace
}  // namespace blemish
