package com.example.billing.db;

import com.stripe.exception.StripeException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The SQLite file, through one connection that threads take turns with. */
public final class Database {
  /** What is done in a transaction. */
  @FunctionalInterface
  public interface Work {
    void run() throws StripeException;
  }

  private final Connection connection;

  private Database(Connection connection) {
    this.connection = connection;
  }

  public static Database open(Path file) {
    if (!Files.isRegularFile(file)) {
      throw new IllegalStateException("There is no database at " + file);
    }
    try {
      return new Database(DriverManager.getConnection("jdbc:sqlite:" + file));
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot open " + file, e);
    }
  }

  public synchronized List<Row> query(String sql, Object... values) {
    try (PreparedStatement statement = prepare(sql, values);
        ResultSet results = statement.executeQuery()) {
      List<Row> rows = new ArrayList<>();
      while (results.next()) {
        rows.add(Row.of(results));
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot run " + sql, e);
    }
  }

  public Optional<Row> first(String sql, Object... values) {
    return query(sql, values).stream().findFirst();
  }

  /** Returns how many rows it changed. */
  public synchronized int update(String sql, Object... values) {
    try (PreparedStatement statement = prepare(sql, values)) {
      return statement.executeUpdate();
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot run " + sql, e);
    }
  }

  /** Keeps all that the work writes, or none of it. Other threads wait until it ends. */
  public synchronized void inTransaction(Work work) throws StripeException {
    update("BEGIN IMMEDIATE");
    boolean isDone = false;
    try {
      work.run();
      isDone = true;
    } finally {
      update(isDone ? "COMMIT" : "ROLLBACK");
    }
  }

  private PreparedStatement prepare(String sql, Object... values) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int index = 0; index < values.length; index++) {
      statement.setObject(index + 1, values[index]);
    }
    return statement;
  }
}
