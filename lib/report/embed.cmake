# Compiles the report's page and plotly.js into the library, as `page_sources`.

# plotly.js comes from Plotly's own Python package: an installed one (pip builds have it as a
# requirement), or else the pinned one.
find_file(HEATFOLD_PLOTLY plotly.min.js PATH_SUFFIXES plotly/package_data
  DOC "plotly.min.js, which draws the HTML reports")
if(NOT HEATFOLD_PLOTLY)
  set(folder ${PROJECT_BINARY_DIR}/_deps/plotly)
  message(STATUS "Fetching plotly.js with pip")
  execute_process(COMMAND python3 -m pip install --quiet --no-deps --no-compile --upgrade
    --retries 1 --timeout 30 --target ${folder} -r ${CMAKE_CURRENT_LIST_DIR}/plotly.txt
    ERROR_VARIABLE complaint)
  find_file(HEATFOLD_PLOTLY plotly.min.js PATHS ${folder}/plotly/package_data NO_DEFAULT_PATH)
endif()
if(NOT HEATFOLD_PLOTLY)
  message(WARNING "This build cannot write HTML reports, because pip did not fetch plotly.js. "
    "Install pip, or pass -DHEATFOLD_PLOTLY=/path/to/plotly.min.js.\n${complaint}")
endif()

function(embed name path)
  if(path)
    file(READ ${path} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endif()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/page/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "report/page.hpp"
using std::operator""sv;
const std::string_view heatfold::page::@name@ = R"embedded(@text@)embedded"sv;
]])
  set(page_sources ${page_sources} ${source} PARENT_SCOPE)
endfunction()

embed(kMarkup ${CMAKE_CURRENT_LIST_DIR}/page/page.html)
embed(kStyle ${CMAKE_CURRENT_LIST_DIR}/page/page.css)
embed(kCloudScript ${CMAKE_CURRENT_LIST_DIR}/page/cloud.js)
embed(kPageScript ${CMAKE_CURRENT_LIST_DIR}/page/page.js)
embed(kPlotly ${HEATFOLD_PLOTLY})
