#pragma once

#include <sys/wait.h>

#include <cstdio>
#include <nlohmann/json.hpp>
#include <sstream>

#include "blemish/core/files.hpp"
#include "blemish/io/image.hpp"
#include "blemish/synth/board.hpp"
#include "support/scratch.hpp"

namespace blemish {

struct Output {
  int status = 0;  ///< As a shell gives it: 128 and the number for a signal.
  std::string out{};
  std::string err{};

  [[nodiscard]] std::vector<nlohmann::json> json_lines() const {
    std::vector<nlohmann::json> lines;
    std::istringstream stream{out};
    for (std::string line; std::getline(stream, line);)
      lines.push_back(nlohmann::json::parse(line));
    return lines;
  }
};

/// A folder in which the program is run as a user would run it.
class Shell : public ScratchFolder {
 public:
  /// `arguments` are in the shell's syntax.
  [[nodiscard]] Output blemish(const std::string& arguments) const {
    return run("exec \"$program\" " + arguments);
  }

  [[nodiscard]] Output run(const std::string& script) const {
    const std::string command =
        text("cd '", utf8(path()), "'; program='" BLEMISH_PROGRAM "'; exec 2>.err; ", script);
    // NOLINTNEXTLINE(bugprone-command-processor): a shell is the point.
    std::FILE* const pipe = popen(command.c_str(), "r");
    Output output;
    for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) output.out += static_cast<char>(byte);
    const int status = pclose(pipe);
    output.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    output.err = read_file(path() / ".err", 1 << 20);
    return output;
  }

  /// Writes a small, plain board with so many chips.
  void board(const std::string& name, int chips, std::uint64_t seed = 1) const {
    create_directories((path() / name).parent_path());
    const BoardOptions options{.seed = seed,
                               .size = {400, 300},
                               .kinds = {Flaw::chip},
                               .defects = chips,
                               .grain_sigma = 0};
    write_image(path() / name, generate_board(options).image);
  }
};

}  // namespace blemish
