@echo off
rem Usage: scripts\test [CTEST OPTION]...
rem
rem scripts/test for Windows: builds and runs the project's own tests. They need no GPU and no toolkit.
setlocal
call "%~dp0lib\developer_prompt.cmd"
if not %errorlevel%==0 exit /b 2
cd /d "%~dp0.."
cmake --preset tests -DCMAKE_CXX_COMPILER=cl -DCMAKE_C_COMPILER=cl
if not %errorlevel%==0 exit /b 2
cmake --build --preset tests
if not %errorlevel%==0 exit /b 2
ctest --preset tests --parallel %NUMBER_OF_PROCESSORS% %*
exit /b %errorlevel%
