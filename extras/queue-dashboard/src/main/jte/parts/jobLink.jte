@import dev.siding.internal.dashboard.*
@param String id
<a class="id" href="${Query.link("job", "id", id)}">${id}</a><%-- No line break, which would show as a space before punctuation.
--%>