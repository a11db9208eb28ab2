// Writes the cases' generated source, for compiled_test.cpp to include.
#include <fmt/os.h>

#include "kernels/compiled_cases.hpp"

int main(int /*argc*/, char** argv) try {
  using namespace drape;
  auto file = fmt::output_file(argv[1]);
  const auto write = [&](const std::string& name, const Plan& plan, cuda::Kernel kernel) {
    file.print("namespace drape::cuda::{} {{\n{}}}\n", name, cuda::source_of(plan, kernel).text);
  };
  write("way_back", test::substituted_sampler().model().plan(false), cuda::Kernel::kRestore);
  std::string checks;
  const auto cases = test::compiled_cases();
  for (std::size_t i = 0; i < cases.size(); ++i) {
    write(fmt::format("case{}", i), cases[i].plan(), cuda::Kernel::kFused);
    checks += fmt::format(" X({0}, cuda::case{0})", i);
  }
  file.print("#define DRAPE_COMPILED_CASES(X){}\n", checks);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
