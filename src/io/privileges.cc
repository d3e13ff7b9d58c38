#include "io/privileges.h"

#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/fail.h"
#include "io/posix.h"
#include "io/text.h"

namespace neuropulse {
namespace {

const passwd& FindUser(const std::string& user) {
  if (!user.empty()) {
    if (const passwd* entry = getpwnam(user.c_str())) return *entry;
    Fail("there is no user {}", Quoted(user));
  }
  for (const char* name :
       std::array<const char*, 3>{std::getenv("SUDO_USER"), "neuropulse", "nobody"}) {
    const passwd* entry = name != nullptr ? getpwnam(name) : nullptr;
    if (entry != nullptr && entry->pw_uid != 0) return *entry;
  }
  Fail("there is no user 'nobody'; name one to run as with --user");
}

}  // namespace

std::string DropPrivileges(const std::string& user) {
  std::string taken;
  if (geteuid() == 0 || !user.empty()) {
    const passwd& entry = FindUser(user);
    taken = entry.pw_name;
    const uid_t uid = entry.pw_uid;
    const gid_t gid = entry.pw_gid;
    if (uid != geteuid() && (initgroups(taken.c_str(), gid) != 0 || setresgid(gid, gid, gid) != 0 ||
                             setresuid(uid, uid, uid) != 0))
      FailWithErrno("cannot become the user " + Quoted(taken));
  }
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  if (syscall(SYS_capset, &header, none.data()) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
    FailWithErrno("cannot give up privileges");
  return taken;
}

std::string UserName() {
  const passwd* entry = getpwuid(geteuid());
  return entry != nullptr ? entry->pw_name : std::to_string(geteuid());
}

}  // namespace neuropulse
