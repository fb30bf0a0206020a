/** What both connectors' configs share: patterns, spelling, and the results of validation. */
package io.ctsync.common.config;
