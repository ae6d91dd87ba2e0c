package testenv

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

const wordPressConfig = `<?php
define('DB_NAME', 'blog');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:%s');
define('WP_HOME', 'http://%s');
define('WP_SITEURL', WP_HOME);
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('WP_DEFAULT_THEME', 'twentytwentyone');
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
`

const wordPressInstaller = `<?php
(new mysqli('localhost', 'root', '', '', 0, $argv[1]))->query('CREATE DATABASE blog');
define('WP_INSTALLING', true);
function wp_mail() {}
require __DIR__ . '/site/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
add_filter('pre_http_request', fn() => new WP_Error('offline'));
wp_install('Handbook', 'admin', 'admin@example.com', true, '', 'unused');
$wp_rewrite->set_permalink_structure('/%postname%/');
wp_delete_post(1, true);
wp_delete_post(2, true);
foreach (json_decode(file_get_contents(__DIR__ . '/handbook.json')) as $i => $topic) {
	wp_insert_post([
		'post_title' => $topic->Title, 'post_name' => $topic->Slug, 'post_content' => $topic->Text, 'post_status' => 'publish',
		'post_author' => 1, 'post_date' => sprintf('2024-03-%02d 10:00:00', $i + 1),
		'post_category' => [wp_create_category($topic->Category)], 'tags_input' => [$topic->Keyword],
	]);
}
delete_option('rewrite_rules');
`

// WordPress starts a blog with a post for each page of the [Handbook], and returns
// its URL. The first is of 1 March 2024, and each has a category and a tag.
func WordPress(tb testing.TB) string {
	tb.Helper()
	php, server := Program(tb, "php", "php-cli and php-mysql"), Program(tb, "mariadbd", "mariadb-server-core")
	Installed(tb, "/usr/share/wordpress/wp-content/themes/twentytwentyone", "wordpress-theme-twentytwentyone")
	dir := tb.TempDir() // closed to other users, as the database has no login
	database := filepath.Join(dir, "socket")
	write(tb, dir, "data/.keep", "")
	args := []string{"--no-defaults", "--skip-grant-tables", "--datadir=" + filepath.Join(dir, "data"), "--socket=" + database,
		"--skip-networking", "--innodb-log-file-size=4M", "--innodb-flush-method=nosync"}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	serve(tb, dir, database, nil, server, args...)

	address := ClosedAddress(tb)
	// Debian's links into other packages are followed; those to its own configuration are left out.
	execute(tb, nil, "sh", "-c", `mkdir "$0" && tar -ch --ignore-failed-read -C /usr/share/wordpress . | tar -x -C "$0"`, filepath.Join(dir, "site"))
	write(tb, dir, "site/wp-config.php", fmt.Sprintf(wordPressConfig, database, address))
	topics, _ := json.Marshal(Handbook()) // it holds only strings
	write(tb, dir, "handbook.json", string(topics))
	execute(tb, nil, php, write(tb, dir, "install.php", wordPressInstaller), database)
	router := write(tb, dir, "router.php", `<?php
if (is_file(__DIR__ . '/site' . parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH))) return false;
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/index.php';
unset($_SERVER['PATH_INFO']);
require __DIR__ . '/site/index.php';`)
	serve(tb, dir, address, nil, php, "-d", "opcache.enable_cli=1", "-S", address, "-t", filepath.Join(dir, "site"), router)
	return "http://" + address + "/"
}
