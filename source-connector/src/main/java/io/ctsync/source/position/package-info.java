/** How far each table has been sent, its stored form, and whether Change Tracking still covers it. */
package io.ctsync.source.position;
