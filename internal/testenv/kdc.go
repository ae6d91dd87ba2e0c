package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Realm is the Kerberos realm of [User].
const Realm = "EXAMPLE.TEST"

const noDNS = "dns_lookup_kdc = false\ndns_lookup_realm = false\ndns_canonicalize_hostname = false\nrdns = false\n"

// A KDC is an MIT Kerberos server.
type KDC struct {
	// Config is the path of its krb5.conf, and Keytab that of the key of [User].
	Config, Keytab string
	// Stop ends it before the test does.
	Stop func()

	dir, serviceKeytab string
}

// Logins counts the ticket-granting tickets that were issued, and those refused
// for a wrong password.
func (k KDC) Logins(tb testing.TB) (issued, refused int) {
	for line := range strings.Lines(read(tb, k.dir, "kdc.log")) {
		if strings.Contains(line, "AS_REQ") {
			issued += strings.Count(line, ": ISSUE:")
			refused += strings.Count(line, ": PREAUTH_FAILED:")
		}
	}
	return issued, refused
}

// StartKDC starts a KDC whose tickets last as long as life.
func StartKDC(tb testing.TB, life time.Duration) KDC {
	tb.Helper()
	server := Program(tb, "krb5kdc", "krb5-kdc")
	create := Program(tb, "kdb5_util", "krb5-kdc")
	admin := Program(tb, "kadmin.local", "krb5-admin-server")
	dir, address := folder(tb), ClosedAddress(tb)
	k := KDC{dir: dir, Keytab: filepath.Join(dir, "user.keytab"), serviceKeytab: filepath.Join(dir, "http.keytab")}
	k.Config = write(tb, dir, "krb5.conf", fmt.Sprintf(`[libdefaults]
default_realm = %s
udp_preference_limit = 1
%s[realms]
%[1]s = {
  kdc = %[3]s
}
`, Realm, noDNS, address))
	env := []string{"KRB5_CONFIG=" + k.Config, "KRB5_KDC_PROFILE=" + write(tb, dir, "kdc.conf", fmt.Sprintf(`[kdcdefaults]
kdc_listen = %s
kdc_tcp_listen = %[1]s
[realms]
%s = {
  database_name = %s/principal
  key_stash_file = %[3]s/stash
  max_life = %ds
}
[logging]
kdc = FILE:%[3]s/kdc.log
default = STDERR
`, address, Realm, dir, int(life.Seconds())))}
	for _, args := range [][]string{
		{create, "create", "-s", "-P", "master"},
		{admin, "addprinc", "+requires_preauth", "-pw", Password, User},
		{admin, "ktadd", "-norandkey", "-k", k.Keytab, User},
		{admin, "addprinc", "-randkey", "HTTP/localhost"},
		{admin, "ktadd", "-k", k.serviceKeytab, "HTTP/localhost"},
	} {
		execute(tb, env, args...)
	}
	if err := os.Chmod(k.serviceKeytab, 0o644); err != nil {
		tb.Fatal(err)
	}
	k.Stop = serve(tb, dir, address, env, server, "-n")
	return k
}
