package dev.siding.admin;

import dev.siding.JobInfo;
import java.util.List;
import java.util.Optional;

/**
 * One page of a list. A search by type or meta reads a bounded number of jobs for each page, so a
 * page may be short, or empty, and still have a next one.
 *
 * @param jobs the jobs on this page
 * @param next what to give {@link JobFilter#after(String)} for the next page; empty on the last
 */
public record JobPage(List<JobInfo> jobs, Optional<String> next) {}
