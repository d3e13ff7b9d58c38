#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>

namespace neuropulse {

// Runs a RapidCheck property with a fixed seed. A failure shows the shrunk case.
template <typename Property>
void CheckProperty(Property property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  rc::detail::TestListenerAdapter silent;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata(), parameters, silent,
                                std::unordered_map<std::string, rc::detail::Reproduce>());
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

}  // namespace neuropulse
