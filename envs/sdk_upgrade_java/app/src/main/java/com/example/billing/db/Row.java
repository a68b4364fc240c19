package com.example.billing.db;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** One row of a query, which outlives its result set. */
public final class Row {
  private final Map<String, Object> values;

  private Row(Map<String, Object> values) {
    this.values = values;
  }

  static Row of(ResultSet results) throws SQLException {
    ResultSetMetaData columns = results.getMetaData();
    Map<String, Object> values = new HashMap<>();
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      values.put(columns.getColumnLabel(column), results.getObject(column));
    }
    return new Row(values);
  }

  public String text(String column) {
    return (String) value(column);
  }

  public long number(String column) {
    return ((Number) value(column)).longValue();
  }

  private Object value(String column) {
    if (!values.containsKey(column)) {
      throw new IllegalArgumentException("The query has no column " + column);
    }
    return values.get(column);
  }
}
