/** What a publication sends besides rows: its members, digests, calls and checkpoints. */
package io.ctsync.source.layout.publication;
