/** What the checks find. Connect's validation, the tasks and the command line each show it in their own way. */
package io.ctsync.common.check;
