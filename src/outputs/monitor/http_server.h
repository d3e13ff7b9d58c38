#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace neuropulse {

struct HttpResponse {
  unsigned status = 200;
  std::string content_type = "text/plain";
  std::string body = {};
};

// Answers GET and HEAD, one request for each connection. One thread serves all clients and never
// waits for any of them, so a slow one holds up neither the others nor the destructor.
class HttpServer {
 public:
  static constexpr size_t kMostRequestBytes = 32 << 10;
  static constexpr std::chrono::seconds kLongestConnection{10};
  static constexpr size_t kMostConnections = 128;  // A further one closes the oldest.

  // It runs on the server's thread. An exception gives the status 500.
  using Handler = std::function<HttpResponse(std::string_view path)>;

  // Binds to [ADDRESS:]PORT, and starts no thread. Throws Error, starting with `where`.
  HttpServer(const std::string& endpoint, const std::string& where, Handler handler);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  void Start();
  const std::string& url() const { return url_; }

 private:
  struct State;

  std::string url_;
  std::unique_ptr<State> state_;
};

}  // namespace neuropulse
