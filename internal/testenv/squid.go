package testenv

import (
	"crypto/rand"
	"fmt"
	"testing"
)

// passwordHash is [Password] as htpasswd writes it.
const passwordHash = "$apr1$EAVaNwG8$cBn2zitUk6Jf8f9chmwl40"

// Squid starts a proxy that [User] may use to reach 127.0.0.1, except for paths
// that begin with /blocked, and returns its URL.
func Squid(tb testing.TB) string {
	tb.Helper()
	program := Program(tb, "squid", "squid")
	helper := Installed(tb, "/usr/lib/squid/basic_ncsa_auth", "squid")
	dir, address := folder(tb), ClosedAddress(tb)
	conf := write(tb, dir, "squid.conf", fmt.Sprintf(`http_port %s
auth_param basic program %s %s
auth_param basic children 1
acl users proxy_auth REQUIRED
acl here dstdomain -n 127.0.0.1
acl blocked urlpath_regex ^/blocked
http_access deny !here
http_access deny blocked
http_access allow users
http_access deny all
cache deny all
cache_mem 0
visible_hostname localhost
udp_incoming_address 127.0.0.1
dns_nameservers 127.0.0.1
pinger_enable off
netdb_filename none
access_log none
cache_log %s/cache.log
pid_filename none
shutdown_lifetime 0 seconds
max_filedescriptors 1024
`, address, helper, write(tb, dir, "users", User+":"+passwordHash+"\n"), dir))
	// The name keeps its shared memory apart from that of other instances.
	serve(tb, dir, address, nil, program, "-N", "-n", rand.Text(), "-f", conf)
	return "http://" + address
}
