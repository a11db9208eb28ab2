#include "support/joint_samplers.hpp"

namespace drape::test {

const std::vector<NamedSampler>& joint_samplers() {
  const Joint disc{"x^2 + y^2 < 1", {{"x", {-1, 1}}, {"y", {-1, 1}}}};
  const Joint normal{"exp(-x^2 + x*y - y^2)", {{"x"}, {"y"}}};
  static const std::vector<NamedSampler> kSamplers = {
      {"intervals", Sampler(Joint{"where(x+y<1, x*(1+y), 0)", {{"x", {0, 1}}, {"y", {0, 1}}}}),
       false},
      {"tangents", Sampler(Joint{"-sqrt(1+x^2+(y-x)^2+z^2)", {{"x"}, {"y"}, {"z", {-9, 9}}}, true}),
       false},
      {"mixture",
       Sampler(Joint{"exp(-x^2-y^2) + exp(-(x-3)^2-(y-x)^2) + (abs(x)+abs(y)<1)", {{"x"}, {"y"}}}),
       false},
      {"box", Sampler(disc, JointProposal::box(kSquare), 4)},
      {"student", Sampler(normal, JointProposal::student_t(3, {0, 0}, {1, 0.5, 0.5, 1}), 9),
       false}};
  return kSamplers;
}

const Sampler& product_sampler() {
  static const Sampler kSampler(
      Joint{"exp(-x^2 + x*z - z^2 - y)", {{"x"}, {"y", {0, kInfinity}}, {"z"}}});
  return kSampler;
}

}  // namespace drape::test
