@import dev.siding.internal.dashboard.*
@param java.time.Instant at
<time datetime="${at.toString()}" title="${at.toString()}">${Format.relative(at)}</time><%-- No line break, which would show as a space before punctuation.
--%>