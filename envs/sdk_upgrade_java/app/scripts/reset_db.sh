#!/bin/bash
# Makes the database anew, with the sample rows. Start the service again afterwards.
set -eo pipefail
cd "$(dirname "$0")/.."
rm -f data/app.db
{ echo 'BEGIN;'; cat data/schema.sql data/seed/*.sql; echo 'COMMIT;'; } | sqlite3 -bail data/app.db
