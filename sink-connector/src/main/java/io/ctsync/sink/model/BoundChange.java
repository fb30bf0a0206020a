package io.ctsync.sink.model;

/** A change, and how it goes into its destination table. */
public record BoundChange(Change change, Binding binding) {}
