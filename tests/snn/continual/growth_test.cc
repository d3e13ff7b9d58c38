#include "snn/continual/growth.h"

#include <gmock/gmock.h>

#include "snn/inference/observe.h"
#include "support/models.h"

namespace neuropulse {
namespace {

using testing::Each;
using testing::ElementsAreArray;

Schema Larger(Schema schema) {
  schema.features[2].categories.insert(schema.features[2].categories.end(), {"icmp", "gre"});
  schema.classes.resize(70, "new");
  return schema;
}

TEST(Growth, OldRecordsKeepTheirLogitsInEveryVariant) {
  Random random(1);
  ThreadPool pool(1);
  for (const Variant& variant : AllVariants()) {
    const ModelData old = RandomModel(variant.toml);
    const Examples rows = RandomExamples(old, 5, random);
    MatrixBuffer before = Logits(old, rows, pool);
    MatrixBuffer after = Logits(Grow(old, Larger(old.schema)), rows, pool);
    for (size_t row = 0; row < 5; ++row) {
      EXPECT_THAT(after.Top(5)[row].first(3), ElementsAreArray(before.Top(5)[row])) << variant;
      EXPECT_THAT(after.Top(5)[row].subspan(3), Each(0));
    }
  }
}

TEST(Growth, ANewCategoryStartsAsOtherAndIsFreeToChange) {
  ModelData old = RandomModel("");
  std::ranges::fill(old.importance.hebbian, 1.0F);
  const ModelData model = Grow(old, Larger(old.schema));
  const Tensor inputs = model.MakeNetwork().input_weights();
  const size_t other = model.encoder.FirstNeuron(2);
  EXPECT_THAT(inputs.In(model.weights)[other + 4],
              ElementsAreArray(inputs.In(model.weights)[other]));
  EXPECT_THAT(inputs.In(model.importance.hebbian)[other + 4], Each(0));
  EXPECT_THAT(inputs.In(model.importance.hebbian)[other + 5], Each(1));
  for (size_t k = 0; k < old.profile.prototypes().size(); ++k) {
    EXPECT_EQ(model.profile.prototypes()[k][model.profile.bins().Of(3, kFirstAbove)],
              old.profile.prototypes()[k][old.profile.bins().Of(3, kFirstAbove)]);
  }
}

}  // namespace
}  // namespace neuropulse
