// sqlite ROUNDS FILE: fills a database in FILE, queries it in many ways, and prints the rows.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sqlite3.h"

static sqlite3 *db;
static unsigned long long state = 1;

static unsigned below(unsigned limit) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)(state >> 33) % limit;
}

static void must(int status) {
    if (status == SQLITE_OK || status == SQLITE_DONE) return;
    printf("failed with %d: %s\n", status, sqlite3_errmsg(db));
    exit(1);
}

static int print_row(void *unused, int count, char **values, char **names) {
    for (int i = 0; i < count; i++) printf("%s%s", i ? "|" : "  ", values[i] ? values[i] : "NULL");
    putchar('\n');
    return 0;
}

static void execute(const char *sql) {
    printf("%.70s\n", sql);
    must(sqlite3_exec(db, sql, print_row, NULL, NULL));
}

// An aggregate that hashes its arguments in order, so that a large result is one line.
static void digest_step(sqlite3_context *context, int count, sqlite3_value **values) {
    unsigned long long *hash = sqlite3_aggregate_context(context, sizeof *hash);
    for (int i = 0; i < count; i++) {
        *hash = *hash * 31 + sqlite3_value_type(values[i]);
        for (const unsigned char *p = sqlite3_value_text(values[i]); p && *p; p++) *hash = (*hash ^ *p) * 1099511628211;
    }
}

static void digest_final(sqlite3_context *context) {
    sqlite3_result_int64(context, *(sqlite3_int64 *)sqlite3_aggregate_context(context, 8));
}

static int by_length(void *unused, int a_size, const void *a, int b_size, const void *b) {
    return a_size != b_size ? a_size - b_size : memcmp(a, b, a_size);
}

static void open_database(const char *path) {
    must(sqlite3_open(path, &db));
    must(sqlite3_create_function(db, "digest", -1, SQLITE_UTF8, NULL, NULL, digest_step, digest_final));
    must(sqlite3_create_collation(db, "by_length", SQLITE_UTF8, NULL, by_length));
    execute("PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON; PRAGMA cache_size = 200");
}

static void fill(void) {
    static const char *const words[] = {"amber", "birch", "running", "délta", "embers", "fjord", "grün", "heron", "ivy"};
    execute("CREATE TABLE shops(id INTEGER PRIMARY KEY, name TEXT UNIQUE, parent REFERENCES shops);"
            "CREATE TABLE sales(id INTEGER PRIMARY KEY, shop INT REFERENCES shops ON DELETE CASCADE, big INT,"
            "  price REAL CHECK (price >= 0), note TEXT, raw BLOB, day TEXT AS (date(2460000 + id % 900)));"
            "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 300)"
            "  INSERT INTO shops SELECT i, printf('shop %03x', i * 7), nullif(i / 3, 0) FROM n; BEGIN");
    sqlite3_stmt *insert;
    must(sqlite3_prepare_v2(db, "INSERT INTO sales VALUES (NULL, ?, ?, ?, ?, ?)", -1, &insert, NULL));
    for (int row = 0; row < 20000; row++) {
        char note[200] = "", raw[6000];
        for (int n = 1 + below(8); n--;) strcat(strcat(note, words[below(9)]), n ? " " : "");
        // A few rows overflow their page.
        int size = row % 500 ? below(24) : sizeof raw;
        for (int i = 0; i < size; i++) raw[i] = below(256);
        sqlite3_bind_int(insert, 1, 1 + below(300));
        sqlite3_bind_int64(insert, 2, (sqlite3_int64)state >> row % 64);
        sqlite3_bind_double(insert, 3, below(1000000) / 128.7);
        sqlite3_bind_text(insert, 4, row % 97 ? note : NULL, -1, SQLITE_TRANSIENT);
        sqlite3_bind_blob(insert, 5, raw, size, SQLITE_TRANSIENT);
        must(sqlite3_step(insert));
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    execute("COMMIT; CREATE INDEX by_shop ON sales(shop, price DESC);"
            "CREATE INDEX by_note ON sales(lower(note)) WHERE big > 0; ANALYZE");
}

static const char *const QUERIES[] = {
    "SELECT count(*), count(note), sum(price), avg(big), min(big), max(note), total(length(raw)) FROM sales",
    "SELECT digest(id, big, price, note, hex(raw), day) FROM sales",
    "SELECT name, count(*), round(avg(price), 3) FROM shops JOIN sales ON shop = shops.id"
    "  GROUP BY 1 HAVING count(*) > 60 ORDER BY 3 DESC LIMIT 5",
    "EXPLAIN QUERY PLAN SELECT * FROM sales a, shops b, shops c WHERE a.shop = b.id AND b.parent = c.id AND c.id < 9",
    "SELECT digest(a.id, b.id) FROM sales a JOIN sales b ON a.shop = b.shop AND b.price BETWEEN a.price AND a.price + 300",
    "SELECT digest(a.id, b.id) FROM shops a FULL JOIN shops b ON a.parent = b.id * 2",
    "SELECT digest(note) FROM (SELECT DISTINCT note FROM sales ORDER BY note COLLATE by_length DESC NULLS FIRST)",
    "SELECT digest(r, s, l, t) FROM (SELECT rank() OVER w r, sum(price) OVER (w ROWS 3 PRECEDING) s,"
    "  lag(big, 2) OVER w l, ntile(7) OVER w t FROM sales WINDOW w AS (PARTITION BY shop ORDER BY price, id))",
    "WITH RECURSIVE up(id, depth) AS (SELECT id, 0 FROM shops UNION SELECT parent, depth + 1 FROM up JOIN shops USING (id))"
    "  SELECT depth, count(*) FROM up GROUP BY 1",
    "SELECT count(*) FROM (SELECT big % 5000 FROM sales INTERSECT SELECT id FROM sales EXCEPT SELECT id * 3 FROM shops)",
    "SELECT count(*) FROM shops s WHERE EXISTS (SELECT 1 FROM sales WHERE shop = s.id AND price < 20) OR id IN (3, 5, 8)",
    "SELECT sum(note LIKE '%bir_h%ivy'), sum(note GLOB '*[d-f]j*n'), digest(upper(note), substr(note, -7, 4),"
    "  replace(note, 'er', 'é'), instr(note, 'ü'), trim(note, 'aivy'), unicode(note), quote(raw)) FROM sales",
    "SELECT digest(big + big, big * 3, big * big, big / 7, big % 1000, big << 5, big >> 9, ~big, CAST(big AS REAL),"
    "  CAST(price * 1e15 AS INT), big < price, CAST(price || 'e-7' AS REAL)) FROM sales",
    "SELECT digest(sqrt(price), ln(price + 1), sin(price), pow(price, 1.5), floor(price), mod(price, 7)) FROM sales",
    "SELECT 9223372036854775807 + 1, -9223372036854775808 / -1, 1e308 * 10, 4.9e-324, 0.1 + 0.2, 1 / 0, '12abc' + 0x10",
    "SELECT printf('%,d %-8s| %!.20g %e %#x %q %5.2f %c', 1234567890123, 'ab', 1 / 3.0, 6.02e23, 255, 'it''s', 2.675, 'z')",
    "SELECT digest(strftime('%Y %j %W %w %s', day, '+5 months', 'weekday 2'), timediff(day, '2000-02-29')) FROM sales",
    "SELECT digest(fullkey, atom) FROM json_tree((SELECT json_group_array(json_object('n', note, 'p',"
    "  json_array(price, big))) FROM sales WHERE id < 3000))",
    "SELECT json_patch('{a:1,b:{c:0x1f}}', '{\"b\":{\"d\":[1.5e3]}}'), hex(jsonb('[1,\"\\u00e9\"]')), '[1,[2,3]]' ->> '$[1][#-1]'",
    "CREATE VIRTUAL TABLE texts USING fts5(note, tokenize = 'porter unicode61');"
    "INSERT INTO texts(rowid, note) SELECT id, note FROM sales; INSERT INTO texts(texts) VALUES ('optimize')",
    "SELECT rowid, round(rank, 9), highlight(texts, 0, '[', ']') FROM texts('NEAR(run delta, 1) AND fj* NOT ivy')"
    "  ORDER BY rank, rowid LIMIT 4",
    "CREATE VIRTUAL TABLE boxes USING rtree(id, x0, x1, y0, y1);"
    "INSERT INTO boxes SELECT id, price, price + 40, shop, shop + 2.5 FROM sales WHERE id % 4 = 0",
    "SELECT count(*), sum(id), rtreecheck('boxes') FROM boxes WHERE x0 < 3000 AND x1 > 2000 AND y0 > 100",
    "CREATE TABLE totals(shop INT PRIMARY KEY, n INT, moved REAL) WITHOUT ROWID, STRICT;"
    "CREATE TRIGGER track AFTER UPDATE OF price ON sales BEGIN INSERT INTO totals VALUES (new.shop, 1, 0)"
    "  ON CONFLICT DO UPDATE SET n = n + 1, moved = moved + new.price - old.price; END;"
    "UPDATE sales SET price = price * 1.07 WHERE id % 3 = 0; SELECT digest(shop, n, moved) FROM totals",
    "SAVEPOINT s; DELETE FROM sales WHERE price > 900; SELECT changes(); ROLLBACK TO s; RELEASE s",
    "PRAGMA journal_mode = WAL; DELETE FROM shops WHERE id > 200; PRAGMA wal_checkpoint; PRAGMA journal_mode = DELETE",
    "ALTER TABLE sales RENAME price TO cost; ALTER TABLE shops ADD open DEFAULT 1; SELECT digest(sql) FROM sqlite_schema",
    "VACUUM; PRAGMA page_count",
};

static const char *const MISTAKES[] = {
    "SELECT FROM",
    "SELECT missing FROM sales",
    "INSERT INTO shops(name) VALUES ('shop 007')",
    "INSERT INTO sales(shop) VALUES (999)",
    "UPDATE sales SET cost = -1",
    "SELECT abs(-9223372036854775807 - 1)",
    "SELECT json('[1,')",
};

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    for (int round = atoi(argv[1]); round > 0; round--) {
        remove(argv[2]);
        open_database(argv[2]);
        fill();
        for (size_t i = 0; i < sizeof QUERIES / sizeof *QUERIES; i++) execute(QUERIES[i]);
        for (size_t i = 0; i < sizeof MISTAKES / sizeof *MISTAKES; i++) {
            int status = sqlite3_exec(db, MISTAKES[i], NULL, NULL, NULL);
            printf("%d %s\n", status, sqlite3_errmsg(db));
        }
        must(sqlite3_close(db));
        open_database(argv[2]);
        execute("PRAGMA integrity_check; SELECT count(*), digest(id, cost, note) FROM sales");
        must(sqlite3_close(db));
        printf("%lld bytes still allocated\n", sqlite3_memory_used());
    }
    return remove(argv[2]);
}
