#include "apps/watch/kafka/client.h"

#include <openssl/crypto.h>
#include <syslog.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <set>

#include "apps/watch/kafka/kafka.h"
#include "base/fail.h"
#include "io/text.h"

namespace neuropulse::kafka {
namespace {

bool IsSecret(const KafkaProperty& property) {
  return !property.value.empty() && !property.name.starts_with("sasl.mechanism") &&
         (property.name.starts_with("sasl.") || property.name.starts_with("ssl."));
}

bool IsTopic(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
  });
}

}  // namespace

Client::Client(std::string_view url, const std::string& where, const WatchSettings& settings,
               Properties defaults, Properties fixed, Metrics& metrics)
    : metrics_(metrics) {
  if (url.find_first_of("@?") != std::string_view::npos)
    Fail("{}: a Kafka URL takes no password or other setting; put them under [librdkafka]", where);
  if (url.starts_with(kKafkaScheme)) url.remove_prefix(kKafkaScheme.size());
  const size_t slash = url.find('/');
  if (slash != std::string_view::npos)
    boost::split(topics_, url.substr(slash + 1), [](char c) { return c == ','; });
  if (slash == 0 || topics_.empty() || !std::ranges::all_of(topics_, IsTopic))
    Fail("{}: a Kafka URL is kafka://HOST:PORT/TOPIC", where);
  if (std::set(topics_.begin(), topics_.end()).size() < topics_.size())
    Fail("{}: a topic is given twice", where);
  url_ = fmt::format("{}{}", kKafkaScheme, url);

  // librdkafka's own complaint would quote the value.
  const auto set = [&](const char* name, const char* value) {
    return rd_kafka_conf_set(conf(), name, value, nullptr, 0);
  };
  set("client.id", "neuropulse");
  for (const auto& [name, value] : defaults) NP_ASSERT(set(name, value) == RD_KAFKA_CONF_OK);
  for (const KafkaProperty& property : settings.librdkafka) {
    const rd_kafka_conf_res_t result = set(property.name.c_str(), property.value.c_str());
    if (result == RD_KAFKA_CONF_UNKNOWN)
      Fail("{}: librdkafka has no setting {}", property.where, Quoted(property.name));
    if (result != RD_KAFKA_CONF_OK)
      Fail("{}: librdkafka does not take this value for {}", property.where, Quoted(property.name));
    if (std::ranges::any_of(fixed, [&](const auto& entry) { return property.name == entry.first; }))
      Fail("{}: {} is set by NeuroPulse", property.where, property.name);
    if (IsSecret(property)) secrets_.push_back(property.value);
  }
  for (const auto& [name, value] : fixed) NP_ASSERT(set(name, value) == RD_KAFKA_CONF_OK);
  set("bootstrap.servers", std::string(url.substr(0, slash)).c_str());
  set("log.queue", "true");
  std::ranges::sort(secrets_, std::greater(), &std::string::size);  // One may hold another.

  rd_kafka_conf_set_opaque(conf(), this);
  rd_kafka_conf_set_log_cb(
      conf(), [](const rd_kafka_t* handle, int level, const char* facility, const char* text) {
        static_cast<Client*>(rd_kafka_opaque(handle))->Log(level, facility, text);
      });
  rd_kafka_conf_set_error_cb(
      conf(), [](rd_kafka_t* /*handle*/, int code, const char* text, void* opaque) {
        Client& self = *static_cast<Client*>(opaque);
        // That all brokers are down says less than why.
        if (self.health_error_.empty() || code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
          self.health_error_ = self.Redacted(text);
      });
}

void Client::Start(rd_kafka_type_t type) {
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);  // An abandoned client uses it to the end.
  std::array<char, 512> error{};
  handle_.reset(rd_kafka_new(type, conf(), error.data(), error.size()));
  if (!handle_) Fail("{}: {}", url_, Redacted(error.data()));
  std::ignore = conf_.release();  // The handle owns it.
  rd_kafka_set_log_queue(get(), nullptr);
}

bool Client::Recovers() {
  constexpr int kAnswerMs = 500;
  if (health_error_.empty() || Clock::now() < next_question_) return health_error_.empty();
  const rd_kafka_metadata_t* answer = nullptr;
  if (rd_kafka_metadata(get(), 0, nullptr, &answer, kAnswerMs) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    rd_kafka_metadata_destroy(answer);
    ClearHealthError();
    return true;
  }
  next_question_ = Clock::now() + std::chrono::seconds(5);
  return false;
}

void Client::Log(int level, std::string_view facility, std::string_view text) {
  // A failed connection also comes as an error, and one table of settings serves both kinds of
  // client.
  if (facility == "FAIL" || text.find("will be ignored by this") != std::string_view::npos) return;
  const std::string line = fmt::format("{}: {}", url_, Redacted(text));
  if (level == LOG_DEBUG) metrics_.log().Write(line);
  if (level <= LOG_WARNING)
    metrics_.log().WriteSeldom(url_ + std::string(facility), "warning: " + line);
}

std::string Client::Redacted(std::string_view text) const {
  std::string safe(text);
  for (const std::string& secret : secrets_) boost::replace_all(safe, secret, "***");
  return safe;
}

}  // namespace neuropulse::kafka
