/**
 * The web dashboard: mount {@link dev.siding.dashboard.Dashboard} as a servlet, or serve it alone
 * with {@link dev.siding.dashboard.DashboardServer}.
 */
@NullMarked
package dev.siding.dashboard;

import org.jspecify.annotations.NullMarked;
