#include "decode/protocols/crypto.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include <algorithm>
#include <memory>
#include <string>

#include "base/fail.h"

namespace neuropulse {
namespace {

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

void Check(int result) {
  if (result != 1) Fail("OpenSSL cannot compute SHA-256 or AES, which names in TLS and QUIC need");
}

Owned<EVP_CIPHER_CTX> CipherContext(const EVP_CIPHER* cipher, bool encrypts) {
  Owned<EVP_CIPHER_CTX> context(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  Check(EVP_CipherInit_ex2(context.get(), cipher, nullptr, nullptr, encrypts ? 1 : 0, nullptr));
  return context;
}

}  // namespace

Digest Sha256(std::string_view text) {
  thread_local const Owned<EVP_MD_CTX> context = [] {
    Owned<EVP_MD_CTX> made(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    Check(EVP_DigestInit_ex2(made.get(), EVP_sha256(), nullptr));
    return made;
  }();
  Digest digest{};
  Check(EVP_DigestInit_ex2(context.get(), nullptr, nullptr));
  Check(EVP_DigestUpdate(context.get(), text.data(), text.size()));
  Check(EVP_DigestFinal_ex(context.get(), digest.data(), nullptr));
  return digest;
}

Digest HmacSha256(ByteSpan key, ByteSpan data) {
  thread_local const Owned<EVP_MAC_CTX> context = [] {
    const Owned<EVP_MAC> mac(EVP_MAC_fetch(nullptr, OSSL_MAC_NAME_HMAC, nullptr), EVP_MAC_free);
    Check(mac ? 1 : 0);
    Owned<EVP_MAC_CTX> made(EVP_MAC_CTX_new(mac.get()), EVP_MAC_CTX_free);
    std::string name = "SHA256";
    const std::array settings = {
        OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, name.data(), 0),
        OSSL_PARAM_construct_end()};
    Check(EVP_MAC_CTX_set_params(made.get(), settings.data()));
    return made;
  }();
  Digest digest{};
  size_t length = 0;
  Check(EVP_MAC_init(context.get(), key.data(), key.size(), nullptr));
  Check(EVP_MAC_update(context.get(), data.data(), data.size()));
  Check(EVP_MAC_final(context.get(), digest.data(), &length, digest.size()));
  return digest;
}

AesBlock EncryptAesBlock(const Digest& key, ByteSpan block) {
  thread_local const Owned<EVP_CIPHER_CTX> context = CipherContext(EVP_aes_128_ecb(), true);
  AesBlock result{};
  int length = 0;
  Check(EVP_EncryptInit_ex2(context.get(), nullptr, key.data(), nullptr, nullptr));
  Check(EVP_EncryptUpdate(context.get(), result.data(), &length, block.data(), result.size()));
  return result;
}

std::vector<uint8_t> OpenAesGcm(const Digest& key, const Digest& nonce, ByteSpan header,
                                ByteSpan sealed) {
  thread_local const Owned<EVP_CIPHER_CTX> context = CipherContext(EVP_aes_128_gcm(), false);
  AesBlock tag{};
  if (sealed.size() <= tag.size()) return {};
  std::ranges::copy(sealed.last(tag.size()), tag.begin());
  std::vector<uint8_t> plain(sealed.size() - tag.size());
  int length = 0;
  EVP_CIPHER_CTX* cipher = context.get();
  Check(EVP_DecryptInit_ex2(cipher, nullptr, key.data(), nonce.data(), nullptr));
  Check(
      EVP_DecryptUpdate(cipher, nullptr, &length, header.data(), static_cast<int>(header.size())));
  Check(EVP_DecryptUpdate(cipher, plain.data(), &length, sealed.data(),
                          static_cast<int>(plain.size())));
  Check(EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, tag.size(), tag.data()));
  if (EVP_DecryptFinal_ex(cipher, tag.data(), &length) != 1) plain.clear();
  return plain;
}

}  // namespace neuropulse
