"""Applies the SQL files in migrations/ that the database has not had, in the order of names."""

from boxoffice import clock, db, settings


def pending() -> list[str]:
    db.run("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at INTEGER)")
    applied = set(db.column("SELECT name FROM migrations"))
    names = sorted(path.name for path in (settings.ROOT / "migrations").glob("*.sql"))
    return [name for name in names if name not in applied]


def migrate() -> list[str]:
    settings.database_path().parent.mkdir(parents=True, exist_ok=True)
    database = db.connection()
    db.rows("PRAGMA journal_mode = WAL")
    names = pending()
    for name in names:
        script = (settings.ROOT / "migrations" / name).read_text("utf-8")
        try:
            database.executescript(f"BEGIN IMMEDIATE;\n{script}")
            db.insert("migrations", name=name, applied_at=clock.now())
        except BaseException:
            database.rollback()
            raise
        database.commit()
    return names


if __name__ == "__main__":
    print(f"Applied {len(migrate())} migrations.")
    db.close()
