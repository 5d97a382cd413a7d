#pragma once

#include <unistd.h>

#include <optional>

#include "support/command.h"
#include "support/testing.h"

// The page as headless Chromium has it once its scripts have run; or nothing, with a warning.
inline std::optional<std::string> browse(const std::string& path) {
  const Scratch profile;
  std::vector<std::string> words = {"--headless",
                                    "--disable-gpu",
                                    "--no-first-run",
                                    "--disable-background-networking",
                                    "--disable-component-update",
                                    "--disable-sync",
                                    "--disable-quic",
                                    "--user-data-dir=" + profile.path(),
                                    "--dump-dom",
                                    "file://" + path};
  if (geteuid() == 0) words.emplace_back("--no-sandbox");  // it refuses to start as root otherwise
  const Finished browser = Command(words, {}, "chromium").wait();
  if (browser.code != 127) return browser.out;
  say_skipped(path + " in a browser, as chromium is not on PATH");
  return std::nullopt;
}
