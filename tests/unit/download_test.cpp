#include "intake/download/download.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/input/decode.h"
#include "intake/code/reading.h"
#include "support/archives.h"

using namespace sgemm;
using namespace sgemm::grader;

namespace {

const std::string kCode = "kernel void f() {}\n";
const std::string kOtherCode = "kernel void g() {}\n";

// A line for each: "ann late: kernel.cl" or "bo: refused: ...", with its notes, and ! if it is for
// a person.
std::string sorted_out(const std::string& path, const DownloadOptions& options = {},
                       const Rubric& rubric = {}) {
  const Download download = read_download(path, options);
  std::string text;
  for (const Submission& submission : download.submissions) {
    const SubmittedCode handed = read_submission(submission, rubric);
    const Receipt& receipt = handed.receipt;
    text += formatted(
        "{}{}: {}{}{}{}\n", submission.id, receipt.late ? " late" : "",
        handed.fault ? formatted("{}: {}", to_string(handed.fault->status()), handed.fault->what())
                     : receipt.file,
        receipt.host_file.empty() ? "" : " + " + receipt.host_file,
        receipt.review.empty() ? "" : " !",
        receipt.notes.empty() ? "" : " " + join(receipt.notes, " "));
  }
  for (const Stray& stray : download.strays) text += formatted("? {}\n", stray.origin);
  return text;
}

std::string sorted_out(const std::vector<Member>& members, const DownloadOptions& options = {},
                       const Rubric& rubric = {}) {
  const Scratch scratch;
  return sorted_out(scratch.write("class.zip", packed(members)), options, rubric);
}

}  // namespace

TEST_CASE("submissions are found as people lay them out") {
  const Scratch scratch;
  for (const char* file : {"ann/hw5/Kernel.CL", "ann/._kernel.cl", "bo/helper.cl", "cy.cl",
                           "di/a.cl", "__MACOSX/ann/kernel.cl", ".git/kernel.cl", "out/notes.txt",
                           "ed/kernel.cl", "ivy_LATE/kernel.cl.txt", "jo/kernel.cl", "notes.pdf"}) {
    scratch.write(std::string("class/") + file, kCode);
  }
  for (const char* file : {"ann/hw5/old/kernel.cl", "jo/kernel (2).cl"})
    scratch.write(std::string("class/") + file, kOtherCode);
  scratch.write("class/di/b.cl", kOtherCode);
  scratch.write("class/bo/main.cl", "#include \"helper.cl\"\n" + kCode);
  scratch.write("class/ed/kernel.toml", "locale = 1");
  scratch.write("class/fay.cl", "#include \"cy.cl\"\n");
  scratch.write("class/gus/kernel.cl", std::string(300'000, 'x'));
  std::filesystem::create_directory_symlink("ann", scratch.path("class/hal"));

  const std::string found = sorted_out(scratch.path("class"), {scratch.path("class/out")});
  CHECK_THAT(found, Has("ann: hw5/Kernel.CL Of 2 files that could be the kernel, hw5/Kernel.CL was "
                        "taken rather than hw5/old/kernel.cl: the other lies in"));
  CHECK_THAT(found, Has("\nbo: main.cl Of 2 .cl files") && Has("\ncy: cy.cl\ndi: ") &&
                        Has(".cl ! Of 2 files"));
  CHECK_THAT(found, Has("\ned: kernel.cl ! The manifest is left out") &&
                        Has("kernel.toml:1: unknown key 'locale'"));
  CHECK_THAT(found, Has("\nfay: fay.cl\ngus: refused") && Has("\nhal: refused") && !Has("out:"));
  CHECK_THAT(found, Has("\nivy late: kernel.cl.txt\njo: kernel (2).cl Of 2") &&
                        Has("later copy.\n? notes.pdf\n"));
  CHECK_THAT(sorted_out(scratch.path("class/ed")), Has("ed: kernel.cl"));
  CHECK_THAT(sorted_out(scratch.path("class/ed/kernel.cl")), Has("ed: kernel.cl"));
  CHECK(sorted_out(scratch.path("class/jo/kernel.cl")) == "jo: kernel.cl\n");
  CHECK_THROWS_WITH(sorted_out(scratch.path("nope")), Has("cannot read"));
  CHECK_THROWS_WITH(sorted_out(scratch.path("class/notes.pdf")),
                    Has("is not a zip, tar, 7z or RAR"));
}

TEST_CASE("Canvas's names give the student, lateness and the latest upload") {
  const std::string found = sorted_out(
      {{"leeann_101_9001_kernel.cl", kOtherCode},
       {"leeann_LATE_101_9007_kernel-1.cl", "#include \"tile.h\"\n"},
       {"leeann_101_9002_tile.h", ""},
       {"leeann_LATE_101_9008_tile-1.h", kCode},
       {"kimbo_102_9003_hw_5_2026.tar-1.gz", packed({{"./hw/kernel.cl", kCode}}, "tar.gz")},
       {"kimbo_103_9004_report.pdf", "%PDF"},
       {"ngcy_104_text.html", "sorry"},
       {"LATE_anon_x7Kq2_9005_kernel.cl", kCode}});
  CHECK_THAT(found, Has("anon_x7Kq2 late: kernel.cl\nkimbo_102: "
                        "hw_5_2026.tar-1.gz/hw/kernel.cl\nkimbo_103: missing"));
  CHECK_THAT(found,
             Has("\nleeann late: kernel-1.cl Of 2") && Has("handed in later.\nngcy: missing"));
  // Student numbers only look like those names.
  CHECK(sorted_out({{"kim_2021_10001_kernel.cl", kCode}, {"lee_2021_10002_kernel.cl", kCode}}) ==
        "kim_2021_10001_kernel: kim_2021_10001_kernel.cl\nlee_2021_10002_kernel: "
        "lee_2021_10002_kernel.cl\n");
}

TEST_CASE("Moodle's names are read in each form, wrapping and encoding") {
  const std::string expected = "José Núñez: Kernel.CL\n김민수: hw.zip/숙제/kernel.cl\n";
  const auto moodle = [](const std::string& jose, const std::string& kim, const std::string& folder,
                         const std::string& between) {
    return std::vector<Member>{{jose + "_71_assignsubmission_file" + between + "Kernel.CL", kCode},
                               {"__MACOSX/" + kim + "_72_assignsubmission_file/._hw.zip", "litter"},
                               {kim + "_72_assignsubmission_file" + between + "hw.zip",
                                packed({{folder + "\\kernel.cl", kCode}})}};
  };
  for (const char* between : {"/", "_/", "_"})
    CHECK(sorted_out(moodle("José Núñez", "김민수", "숙제", between)) == expected);
  const auto decomposed = moodle("Jose\u0301 Nu\u0301n\u0303ez",
                                 "\u1100\u1175\u11B7\u1106\u1175\u11AB\u1109\u116E", "숙제", "/");
  CHECK(sorted_out(decomposed) == expected);
  CHECK(sorted_out({{"HW5/download.zip", packed(decomposed)}, {"HW5/roster.csv", "id"}}) ==
        expected);

  const auto in = [](const char* encoding, const char* text) {
    return recode(text, "UTF-8", encoding).value();
  };
  CHECK_THAT(sorted_out(moodle("Jo", in("CP949", "김민수"), in("CP949", "숙제"), "/"),
                        {.names_encoding = "CP949"}),
             Has("\n김민수: hw.zip/숙제/kernel.cl\n"));
  for (const char* encoding : {"CP437", "CP850", "CP1252"})
    CHECK(sorted_out(moodle(in(encoding, "José Núñez"), in(encoding, "Müller"), "a", "/"),
                     {.names_encoding = encoding}) ==
          "José Núñez: Kernel.CL\nMüller: hw.zip/a/kernel.cl\n");
}

TEST_CASE(
    "repositories with several assignments are kept to one folder, with the host code beside the "
    "kernel") {
  const std::string host = "void matmul(int M) {}\n";
  const std::vector<Member> members = {
      {"repos/ann/HW4/kernel.cl", kOtherCode},
      {"repos/ann/HW4/matmul.c", host},
      {"repos/ann/HW5/kernel.cl", kCode},
      {"repos/ann/HW5/main.c", "void matmul(int M); int main() { matmul(1); }"},
      {"repos/ann/HW5/mine.cpp", host},
      {"repos/bo/HW4/kernel.cl", kCode}};
  CHECK_THAT(sorted_out(members),
             Has("ann: HW4/kernel.cl ! Of 2") && Has("nothing tells them apart"));
  CHECK(sorted_out(members, {.folder = "hw5/"}, {.host = true}) ==
        "ann: HW5/kernel.cl + HW5/mine.cpp\nbo: missing: there is no .cl file in hw5/; hand in "
        "kernel.cl\n");
  CHECK_THROWS_WITH(sorted_out(members, {.folder = "HW6"}), Has("no submission has such a folder"));
  CHECK_THAT(sorted_out(members, {.single = true}), Has("class: repos/"));
}

TEST_CASE("an archive that escapes, links or is past a limit is refused, for its author alone") {
  std::string nested = packed({{"kernel.cl", kCode}});
  for (int depth = 0; depth < 2; depth++) nested = packed({{"in.zip", nested}});
  const std::string whole = packed({{"kernel.cl", std::string(5000, 'x')}, {"b.h", "b"}});
  std::vector<Member> large_sources = {{"kernel.cl", kCode}};
  for (const char* name : {"a.h", "b.h", "c.h", "d.h", "e.h"})
    large_sources.push_back({name, "4000000", "zeros"});
  const std::string found =
      sorted_out({{"absolute.zip", packed({{"/tmp/kernel.cl", kCode}})},
                  {"bomb.zip", packed({{"kernel.cl", kCode}, {"data", "270000000", "zeros"}})},
                  {"climbs.zip", packed({{"kernel.cl", kCode}, {"a/../../.profile", ""}})},
                  {"climbs-here/../fine/kernel.cl", kOtherCode},
                  {"cut.zip", whole.substr(0, 50)},
                  {"deep-enough.zip", nested},
                  {"deeper.zip", packed({{"in.zip", nested}})},
                  {"fine/kernel.cl", kCode},
                  {"hard.tar.gz", packed({{"a", kCode}, {"kernel.cl", "a", "link"}}, "tar.gz")},
                  {"heavy.zip", packed(large_sources)},
                  {"linked/kernel.cl", "../fine/kernel.cl", "link"},
                  {"many.zip", packed({{"f", "10001", "many"}})},
                  {"rar.rar", "Rar!\x1a\x07"},
                  {"spare/kernel.cl", kCode},
                  {"spare/data.zip", "not a zip"},
                  {"../above.cl", kCode}});
  for (const char* line :
       {"absolute: refused: absolute.zip holds a path that leads out of it, '/tmp/kernel.cl'",
        "bomb: refused: bomb.zip unpacks to over 256 MiB",
        "climbs: refused: climbs.zip holds a path that leads",
        "climbs-here: refused: the submission holds a path", "cut: refused: cut.zip is damaged",
        "deep-enough: deep-enough.zip/in.zip/in.zip/kernel.cl\n",
        "deeper: refused: deeper.zip has archives within archives more than 3 deep",
        "\nfine: kernel.cl\n", "hard: refused: hard.tar.gz holds a link",
        "heavy: refused: heavy.zip brings the source code to over 16 MiB",
        "linked: refused: the submission holds a link",
        "many: refused: many.zip brings the submission to over 10,000 files",
        "rar: refused: rar.rar is not a zip, tar, 7z or RAR", "spare: kernel.cl !\n",
        "? ../above.cl\n"}) {
    CHECK_THAT(found, Has(line));
  }
}

TEST_CASE("RAR archives open like the others, or say why they cannot") {
  const std::string rar = GENERATE("4.rar", "5.rar");
  INFO(rar);
  const std::vector<Member> work = {{"notes.txt", "x"}, {"hw/kernel.cl", kCode}};
  const Scratch scratch;
  const std::string found = sorted_out(
      scratch.write("class.rar", packed({{"ann.rar", packed(work, rar)},
                                         {"bo/kernel.cl", kOtherCode},
                                         {"climbs.rar", packed({{"../kernel.cl", kCode}}, rar)},
                                         {"cut.rar", packed(work, rar).substr(0, 90)},
                                         {"hidden.rar", packed(work, "hidden." + rar)},
                                         {"linked.rar", packed({{"kernel.cl", "a", "link"}}, rar)},
                                         {"locked.rar", packed(work, "password." + rar)},
                                         {"solid.rar", packed(work, "solid.4.rar")},
                                         {"split.rar", packed(work, "volume." + rar)}},
                                        rar)));
  for (const char* line :
       {"ann: ann.rar/hw/kernel.cl\nbo: kernel.cl\n", "climbs.rar holds a path that leads out",
        "cut.rar is damaged or cut short", "hidden.rar has a password", "linked.rar holds a link",
        "locked.rar has a password", "solid.rar is a solid RAR 4", "split.rar is one volume"}) {
    CHECK_THAT(found, Has(line));
  }
}

TEST_CASE("a download that was cut short is not taken for a smaller class") {
  const Scratch scratch;
  for (const std::string ending : {"zip", "tar.gz", "5.rar"}) {
    const std::string whole = packed({{"ann/kernel.cl", kCode},
                                      {"bo.zip", packed({{"kernel.cl", kCode}})},
                                      {"cy/kernel.cl", kCode}},
                                     ending);
    const std::string all = sorted_out(scratch.write("class." + ending, whole));
    for (size_t size = 0; size < whole.size(); size += 3) {
      std::string found;
      try {
        found = sorted_out(scratch.write("class." + ending, whole.substr(0, size)));
      } catch (const InputError& error) {
        found = error.what();
      }
      INFO(ending << " cut at " << size << ": " << found);
      REQUIRE((found == all || contains(found, "damaged")));
    }
  }
}

TEST_CASE("a skeleton beside the students' work does not hide the class") {
  const std::string starter(embedded_file("data/starter/kernel.cl"));
  const std::string both = "ann: matmul.cl\nbo: sgemm.cl\n";
  const std::vector<Member> folders = {{"ann/matmul.cl", kCode}, {"bo/sgemm.cl", kCode}};
  const auto beside = [](const std::string& skeleton, std::vector<Member> members) {
    members.insert(members.end(), {{"kernel.cl", skeleton}, {"rubric.toml", ""}});
    return sorted_out(members);
  };
  for (const std::string& skeleton : {starter, kOtherCode})
    CHECK_THAT(beside(skeleton, folders), Has(both + "? kernel.cl\n"));
  CHECK_THAT(beside(starter, {{"ann.cl", kCode}, {"bo.cl", kCode}}),
             Has("ann: ann.cl\nbo: bo.cl\n? kernel.cl"));
  CHECK_THAT(beside(starter, {{"ann/matmul.cl", kCode}}), Has("ann: matmul.cl\n? kernel.cl"));
  CHECK_THAT(beside(starter, {{"download.zip", packed(folders)}}), Has(both));
  CHECK_THAT(beside(kOtherCode, {{"download.zip", packed({{"leeann_11_100_a.cl", kCode}})}}),
             Has("leeann: a.cl\n"));
  CHECK_THAT(beside(kOtherCode, {{"submissions/ann/kernel.cl", kCode},
                                 {"submissions/bo/kernel.cl", kCode},
                                 {"solution.cl", kCode},
                                 {"slides/hw5.pdf", ""}}),
             Has("ann: kernel.cl\nbo: kernel.cl\n") && Has("? solution.cl"));
  CHECK_THROWS_WITH(beside(kOtherCode, {{"ann.cl", kCode}, {"bo.cl", kCode}}),
                    Has("could be one submission or a class") && Has("--single"));
  CHECK_THROWS_WITH(beside(kOtherCode, {{"download.zip", packed(folders)}}),
                    Has("one submission or a class"));

  // One student's headers, backups and tuned copy make no class.
  CHECK_THAT(beside("#include \"lib/a.cl\"\n#include \"b.cl\"\n" + kCode,
                    {{"lib/a.cl", ""},
                     {"b.cl", ""},
                     {"old/v1.cl", kOtherCode},
                     {"kernel.tuned.cl", kOtherCode}}),
             Has("class: kernel.cl Of 3"));
}

TEST_CASE("results within a student's folder, or an odd name, hide nobody") {
  const Scratch scratch;
  for (const char* file : {"ann/kernel.cl", "ann/records/.lock", "ann/index.html", "bo/kernel.cl",
                           "bo/check/records/.lock", "results/records/.lock",
                           "results/feedback/ann.html", "results/notes.txt"})
    scratch.write(std::string("class/") + file, kCode);
  scratch.write("class/cy/1/2/3/4/5/6/7/8/9/10/11/12/kernel.cl", kCode);
  CHECK(sorted_out(scratch.path("class")) ==
        "ann: kernel.cl\nbo: kernel.cl\ncy: missing: there is no .cl file; hand in kernel.cl !\n");
  CHECK_THROWS_WITH(sorted_out(scratch.path("class"), {scratch.path("class/bo")}),
                    Has("lies among the submissions"));
  CHECK(sorted_out({{". Sukarno_7_assignsubmission_file/kernel.cl", kCode}}) ==
        ". Sukarno: kernel.cl\n");
  CHECK(sorted_out({{"ann/kernel.txt", kCode}, {"bo/report.pdf", ""}, {"cy/kernel.cl", kCode}}) ==
        "ann: missing: there is no .cl file; hand in kernel.cl !\n"
        "bo: missing: there is no .cl file; hand in kernel.cl\ncy: kernel.cl\n");
  CHECK_THAT(sorted_out({{"ann/HW5/kernel.cl", kCode}, {"bo/homework5/kernel.cl", kCode}},
                        {.folder = "HW5"}),
             Has("bo: missing: there is no .cl file in HW5; hand in kernel.cl !\n"));
}

TEST_CASE("a file is taken without a person only if the others are plainly not meant") {
  using Ages = std::vector<std::pair<std::string, int>>;  // in days
  const auto taken = [](const Ages& files, const std::string& title = "") {
    const Scratch scratch;
    for (const auto& [name, days] : files) {
      std::filesystem::last_write_time(
          scratch.write("class/" + name, formatted("{}// {}", kCode, name)),
          std::filesystem::file_time_type::clock::now() - std::chrono::days(days));
    }
    scratch.write(
        files[0].first.starts_with("ann/") ? "class/zo/kernel.cl" : "class/zo_99_1_kernel.cl",
        kCode);
    const std::string line = sorted_out(scratch.path("class"), {}, {.title = title});
    return line.substr(5, std::min(line.find(" Of"), line.find('\n')) - 5);
  };
  CHECK(taken({{"ann/hw4/kernel.cl", 7}, {"ann/hw5/src/kernel.cl", 0}}) == "hw4/kernel.cl !");
  CHECK(taken({{"ann/hw4/kernel.cl", 0}, {"ann/hw5/src/kernel.cl", 0}}) == "hw4/kernel.cl !");
  CHECK(taken({{"ann/kernel.cl", 0}, {"ann/hw5/gemm.cl", 0}}) == "kernel.cl !");
  CHECK(taken({{"ann/hw4/kernel.cl", 0}, {"ann/hw5-starter/kernel.cl", 0}}) == "hw4/kernel.cl !");
  CHECK(taken({{"ann/kernel.cl", 7}, {"ann/starter/kernel.cl", 0}}) == "kernel.cl !");
  CHECK(taken({{"ann/kernel.cl", 7}, {"ann/a.cl", 9}, {"ann/kernel_v2.cl", 0}}) == "kernel.cl !");
  CHECK(taken({{"ann_11_100_kernel.cl", 0}, {"ann_11_200_kernel_fixed.cl", 0}}) == "kernel.cl !");
  CHECK(taken({{"ann/hw4/kernel.cl", 0}}, "HW 5") == "hw4/kernel.cl !");

  CHECK(taken({{"ann/hw4/kernel.cl", 0}, {"ann/hw5/src/kernel.cl", 0}}, "HW5: SGEMM") ==
        "hw5/src/kernel.cl");
  CHECK(taken({{"ann/kernel.cl", 7}, {"ann/backup/kernel.cl", 0}}) == "kernel.cl");
  CHECK(taken({{"ann/kernel.cl", 0}, {"ann/naive.cl", 7}}) == "kernel.cl");
  CHECK(taken({{"ann_11_100_draft.cl", 0}, {"ann_11_200_kernel.cl", 0}}) == "kernel.cl");
  CHECK_THAT(sorted_out({{"ann/kernel.cl", std::string(embedded_file("data/starter/kernel.cl"))},
                         {"ann/mine.cl", kCode},
                         {"bo.cl", kCode}}),
             Has("ann: mine.cl Of 2"));
  CHECK_THAT(sorted_out({{"ann_11_100_kernel.cl", "#include \"tile.h\"\n"},
                         {"ann_LATE_11_200_tile.h", kCode}}),
             Has("ann late: kernel.cl"));
}
