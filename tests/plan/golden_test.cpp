#include <bit>

#include "support/fit.hpp"
#include "support/samplers.hpp"

namespace drape::test {
namespace {

template <class Real>
std::uint64_t checksum(const Sampler& sampler) {
  std::uint64_t sum = 0;
  for (const Real x : sampler.sample<Real>(10'000, {.seed = 1, .stream = 2, .offset = 3})) {
    sum = sum * 1'000'003 + std::bit_cast<Word<Real>>(x);
  }
  return sum;
}

// These hold on every machine. A change to one changes users' samples: say so in CHANGELOG.md.
TEST(Golden, ASeedsSamplesAreFixed) {
  EXPECT_EQ(checksum<double>(formula_sampler("wiggle")), 6722003910355320174U);
  EXPECT_EQ(checksum<float>(formula_sampler("wiggle")), 3018342297280590018U);
  EXPECT_EQ(checksum<double>(formula_sampler("beta")), 11027609829401360814U);
  EXPECT_EQ(checksum<double>(formula_sampler("box")), 16851209743359822689U);
  EXPECT_EQ(checksum<double>(formula_sampler("student")), 17632826177179466751U);
}

TEST(Golden, ATracedLambdaEqualsItsText) {
  const Sampler traced([](auto x) { return pow(x, 9) * pow(1 - x, 19); }, {0, 1});
  EXPECT_EQ(traced.sample(1000), Sampler("x^9*(1-x)^19", {0, 1}).sample(1000));
}

double agreement_p_value(const std::vector<double>& first, const std::vector<double>& second) {
  double agreeing = 0;
  for (std::size_t i = 0; i < first.size(); ++i)
    agreeing += (first[i] > 0) == (second[i] > 0) ? 1 : 0;
  return binomial_p_value(agreeing, static_cast<double>(first.size()), 0.5);
}

TEST(Golden, SeedsStreamsAndFormulasAreIndependent) {
  const Sampler normal("exp(-x^2/2)");
  const auto base = normal.sample(100'000, {.seed = 1});
  EXPECT_LT(agreement_p_value(base, base), kFalseAlarm);
  EXPECT_GT(agreement_p_value(base, normal.sample(100'000, {.seed = 2})), kFalseAlarm);
  EXPECT_GT(agreement_p_value(base, normal.sample(100'000, {.seed = 1, .stream = 1})), kFalseAlarm);
  EXPECT_GT(agreement_p_value(base, normal.sample(100'000, {.seed = 1, .offset = 1})), kFalseAlarm);
  EXPECT_GT(agreement_p_value(base, Sampler("exp(-x^2/3)").sample(100'000, {.seed = 1})),
            kFalseAlarm);
  const auto plain = [](const char* formula) {
    return Sampler(formula, {}, Proposal::cauchy(), 5).sample(100'000);
  };
  EXPECT_GT(agreement_p_value(plain("exp(-x^2/2)"), plain("exp(-x^2/2.1)")), kFalseAlarm);
}

}  // namespace
}  // namespace drape::test
