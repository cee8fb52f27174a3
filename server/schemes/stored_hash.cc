#include "server/schemes/stored_hash.h"

#include <openssl/rand.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "server/errors/errors.h"
#include "server/schemes/formats/formats.h"
#include "server/schemes/layers/layer.h"

namespace saltmill {
namespace {

using namespace std::string_view_literals;

// Failures have a message but no particular reason.
absl::StatusOr<std::vector<LayerPtr>> MakeLayers(const Parsed& parsed) {
  if (parsed.wraps.size() >= kMaxLayers) {
    return absl::InvalidArgumentError(absl::StrCat("it has more than ", kMaxLayers, " layers"));
  }
  if (parsed.digest.size() == 0) return absl::InvalidArgumentError("it has no digest");
  std::vector<LayerPtr> layers(1);
  SALTMILL_ASSIGN_OR_RETURN(layers.front(), MakeLayer(parsed.recipe));
  for (const Recipe& wrap : parsed.wraps) {
    SALTMILL_ASSIGN_OR_RETURN(LayerPtr layer, MakeWrappingLayer(wrap, *layers.back()));
    layers.push_back(std::move(layer));
  }
  const size_t expected = layers.back()->facts().digest_bytes;
  if (parsed.digest.size() != expected) {
    return absl::InvalidArgumentError(
        absl::StrCat("its digest has length ", parsed.digest.size(), ", not ", expected,
                     parsed.digest.size() < expected ? "; a narrow column may have cut it" : ""));
  }
  return layers;
}

absl::StatusOr<std::string> FreshSalt() {
  std::string salt(kSaltBytes, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(salt.data()), kSaltBytes) != 1) {
    return absl::InternalError("the random number generator failed");
  }
  return salt;
}

std::string WriteWithOneMore(const std::vector<LayerPtr>& layers, const Recipe& outermost,
                             std::string_view tag) {
  std::vector<Recipe> wraps;
  for (size_t i = 1; i < layers.size(); ++i) wraps.push_back(layers[i]->recipe());
  wraps.push_back(outermost);
  return WriteWrapped(layers.front()->recipe(), wraps, tag);
}

}  // namespace

absl::StatusOr<std::string_view> TrimStoredHash(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n\0"sv) + 1);
  if (text.starts_with("saltmill$") || text.starts_with("{saltmill}$")) {
    text.remove_prefix(text.find('$'));
  }
  if (text.empty()) return Error(Reason::kMalformedHash, "the hash is empty");
  if (text.size() > kMaxStoredHashBytes) {
    return Error(
        Reason::kMalformedHash,
        absl::StrCat("the hash has ", text.size(), " bytes; the limit is ", kMaxStoredHashBytes));
  }
  if (!std::ranges::all_of(text, absl::ascii_isgraph)) {
    return Error(Reason::kMalformedHash,
                 "the hash holds white space or a byte that is not printable ASCII");
  }
  return text;
}

absl::StatusOr<StoredHash> StoredHash::Parse(std::string_view text) {
  SALTMILL_ASSIGN_OR_RETURN(text, TrimStoredHash(text));
  SALTMILL_ASSIGN_OR_RETURN(Parsed parsed, ReadAnyFormat(text));
  absl::StatusOr<std::vector<LayerPtr>> layers = MakeLayers(parsed);
  if (!layers.ok()) {
    return Error(Reason::kMalformedHash,
                 absl::StrCat("malformed ", parsed.format, " hash: ", layers.status().message()));
  }
  StoredHash hash;
  hash.format_ = parsed.format;
  hash.layers_ = *std::move(layers);
  hash.digest_ = std::move(parsed.digest);
  return hash;
}

std::string_view StoredHash::format() const { return format_; }

std::string_view StoredHash::algorithm() const { return layers_.back()->facts().algorithm; }

std::string_view StoredHash::scheme() const { return layers_.back()->facts().scheme; }

std::vector<std::string> StoredHash::LayerSchemes() const {
  std::vector<std::string> schemes;
  schemes.reserve(layers_.size());
  for (const LayerPtr& layer : layers_) schemes.push_back(layer->facts().scheme);
  return schemes;
}

bool StoredHash::IsWeakerThan(const Scheme& profile) const {
  return layers_.back()->IsWeakerThan(profile);
}

Cost StoredHash::Price(size_t password_bytes) const {
  const size_t candidates = layers_.front()->facts().digest_count;
  Cost total = layers_.front()->Price(password_bytes);
  for (size_t i = 1; i < layers_.size(); ++i) {
    const Cost cost = layers_[i]->Price(layers_[i - 1]->facts().digest_bytes);
    total.scratch_bytes = std::max(total.scratch_bytes, cost.scratch_bytes);
    total.seconds += static_cast<double>(candidates) * cost.seconds;
  }
  return total;
}

absl::StatusOr<bool> StoredHash::Matches(std::string_view password, const Cpu& cpu,
                                         const Workspace& workspace) const {
  const Layer& innermost = *layers_.front();
  // The work is done even for a password that cannot match: a quick answer to one would tell
  // anybody which accounts exist.
  const bool accepted = innermost.Accepts(password);
  SALTMILL_ASSIGN_OR_RETURN(const Secret candidates,
                            innermost.Compute(accepted ? password : "", cpu, workspace));
  const size_t size = innermost.facts().digest_bytes;
  bool matches = false;
  for (size_t i = 0; i < innermost.facts().digest_count; ++i) {
    Secret digest(candidates.view().substr(i * size, size));
    for (const LayerPtr& layer : std::span(layers_).subspan(1)) {
      SALTMILL_ASSIGN_OR_RETURN(digest, layer->Compute(digest.view(), cpu, workspace));
    }
    matches |= EqualInConstantTime(digest.view(), digest_.view());
  }
  return accepted && matches;
}

absl::StatusOr<std::string> StoredHash::WrappedShape(const Scheme& profile) const {
  std::string shape = WriteWithOneMore(layers_, {profile.ToString(), std::string(kSaltBytes, '\0')},
                                       std::string(kWrapTagBytes, '\0'));
  const absl::Status readable = Parse(shape).status();
  if (readable.ok()) return shape;
  return Error(
      Reason::kCostTooHigh,
      absl::StrCat("wrapping would give a hash that cannot be verified: ", readable.message()));
}

absl::StatusOr<std::string> StoredHash::Wrap(const Scheme& profile, const Cpu& cpu,
                                             const Workspace& workspace) const {
  SALTMILL_RETURN_IF_ERROR(WrappedShape(profile).status());
  Recipe recipe{.settings = profile.ToString()};
  SALTMILL_ASSIGN_OR_RETURN(recipe.salt, FreshSalt());
  SALTMILL_ASSIGN_OR_RETURN(const LayerPtr layer, MakeWrappingLayer(recipe, *layers_.back()));
  SALTMILL_ASSIGN_OR_RETURN(const Secret tag, layer->Compute(digest_.view(), cpu, workspace));
  return WriteWithOneMore(layers_, recipe, tag.view());
}

absl::StatusOr<std::string> HashPassword(const Scheme& scheme, std::string_view password,
                                         const Cpu& cpu, const Workspace& workspace) {
  SALTMILL_ASSIGN_OR_RETURN(const std::string salt, FreshSalt());
  Secret tag(kTagBytes);
  SALTMILL_RETURN_IF_ERROR(
      scheme.Derive({.password = password, .salt = salt}, cpu, workspace, tag.span()));
  return WritePhc(scheme, salt, tag.view());
}

}  // namespace saltmill
